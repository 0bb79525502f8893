from grader.adamw.reference import FunctionForm, Settings, Tensor


class MomentsReturnedSwapped(FunctionForm):
    """The two moments are returned in the wrong order.

    The caller passes them back in at the next step, each in the other's place. The first moment comes
    first.
    """

    def call(self, p: Tensor, g: Tensor, m: Tensor, v: Tensor, step: int, settings: Settings) -> tuple:
        p, m, v = super().call(p, g, m, v, step, settings)
        return p, v, m
