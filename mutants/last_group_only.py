from grader.adamw.reference import Group, OptimizerForm


class LastGroupOnly(OptimizerForm):
    """Only the last parameter group trains.

    The parameter loop comes after the group loop, not inside it, so it sees only the last group.
    """

    def groups(self) -> list[Group]:
        return super().groups()[-1:]
