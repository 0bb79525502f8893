from grader.adamw.reference import Reference, Settings, Tensor


class ZeroGradientSkipped(Reference):
    """The update is skipped when the gradient is all zeros.

    A zero gradient is not a missing one. The moments still fade, the momentum still moves the parameter,
    and the decay still applies.
    """

    def update(self, p: Tensor, g: Tensor, m: Tensor, v: Tensor, step: int, settings: Settings) -> tuple:
        return super().update(p, g, m, v, step, settings) if g.any() else (p, m, v)
