from itertools import takewhile

from grader.adamw.reference import Group, OptimizerForm, Tensor


class StopsAtMissingGradient(OptimizerForm):
    """step() stops at the first parameter that has no gradient.

    `break` and `return` skip all the later parameters too. Use `continue`.
    """

    def trainable(self, group: Group) -> list[Tensor]:
        return list(takewhile(lambda p: p.grad is not None, group["params"]))
