from grader.adamw.reference import OptimizerForm, Tensor


class StepAdvancedPerParameter(OptimizerForm):
    """One step counter advances for every parameter.

    With many parameters it runs far ahead, and the bias correction fades at once. The same goes for shared
    powers of the betas. Count in self.state[p].
    """

    def count_step(self, p: Tensor) -> int:
        return super().count_step(self.param_groups[0]["params"][0])
