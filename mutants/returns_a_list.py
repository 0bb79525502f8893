from grader.adamw.reference import FunctionForm, Settings, Tensor


class ReturnsAList(FunctionForm):
    """The result is a list.

    The contract is a tuple. Leave out the square brackets.
    """

    def call(self, p: Tensor, g: Tensor, m: Tensor, v: Tensor, step: int, settings: Settings) -> list:
        return list(super().call(p, g, m, v, step, settings))
