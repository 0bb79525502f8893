from grader.adamw.reference import Group, OptimizerForm, Tensor


class ReturnsInsideLoop(OptimizerForm):
    """step() returns after the first parameter.

    A `return` is indented into the parameter loop, so the rest of the model never trains.
    """

    def groups(self) -> list[Group]:
        return super().groups()[:1]

    def trainable(self, group: Group) -> list[Tensor]:
        return super().trainable(group)[:1]
