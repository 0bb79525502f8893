from grader.adamw.reference import Group, OptimizerForm, Tensor


class CrashesWithoutGradient(OptimizerForm):
    """step() crashes on a parameter that has no gradient.

    Frozen and unused parameters have p.grad set to None. Test for that before you touch it.
    """

    def trainable(self, group: Group) -> list[Tensor]:
        return group["params"]
