from grader.adamw.reference import Group, OptimizerForm


class FirstGroupOnly(OptimizerForm):
    """Only the first parameter group trains.

    step() reads just param_groups[0], or returns inside the loop over the groups.
    """

    def groups(self) -> list[Group]:
        return super().groups()[:1]
