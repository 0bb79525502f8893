from grader.adamw.reference import Group, OptimizerForm, Tensor


class StepShared(OptimizerForm):
    """All parameters use the same step count.

    One that had no gradient for a while has fewer updates behind it, and needs a stronger correction. Count
    in self.state[p].
    """

    def groups(self) -> list[Group]:
        super().count_step(self.param_groups[0]["params"][0])
        return super().groups()

    def count_step(self, p: Tensor) -> int:
        return self.state[self.param_groups[0]["params"][0]]["step"]
