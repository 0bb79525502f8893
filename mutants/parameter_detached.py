from grader.adamw.reference import FunctionForm, Settings, Tensor


class ParameterDetached(FunctionForm):
    """The parameter is detached.

    p.data and p.detach() belong in an optimizer class. Here the new parameter must stay connected to the
    old.
    """

    def call(self, p: Tensor, g: Tensor, m: Tensor, v: Tensor, step: int, settings: Settings) -> tuple:
        return super().call(p.detach(), g, m, v, step, settings)
