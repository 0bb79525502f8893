from grader.adamw.reference import OptimizerForm, Tensor


class StepOutsideState(OptimizerForm):
    """The step count is kept outside self.state.

    state_dict() does not save it, so a resumed run corrects full moments as if they were new.
    """

    def count_step(self, p: Tensor) -> int:
        counts = vars(self).setdefault("counts", {})
        counts[p] = counts.get(p, 0) + 1
        return counts[p]
