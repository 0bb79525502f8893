from grader.adamw.reference import FunctionForm, Settings, Tensor


class CountsItsOwnSteps(FunctionForm):
    """The function counts the steps itself.

    The count goes on across parameters and runs, so the same inputs give different results. Use the step
    that is passed in.
    """

    def call(self, p: Tensor, g: Tensor, m: Tensor, v: Tensor, step: int, settings: Settings) -> tuple:
        self.calls = getattr(self, "calls", 0) + 1
        return super().call(p, g, m, v, self.calls, settings)
