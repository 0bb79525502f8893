from grader.adamw.reference import OptimizerForm, Tensor


class StepShared(OptimizerForm):
    """All parameters use the same step count.

    One that had no gradient for a while has fewer updates behind it, and needs a stronger correction. Count
    in self.state[p].
    """

    def count_step(self, p: Tensor) -> int:
        counts = [
            self.state[other].get("step", 0) for group in self.param_groups for other in group["params"]
        ]
        return max(super().count_step(p), *counts)
