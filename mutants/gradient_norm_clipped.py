from grader.adamw.reference import Reference, Settings, Tensor


class GradientNormClipped(Reference):
    """The gradient is rescaled to a norm of at most 1.

    That makes every coordinate depend on the others. Clipping is the training loop's choice, and no part of
    AdamW.
    """

    def gradient(self, g: Tensor, p: Tensor, settings: Settings) -> Tensor:
        return super().gradient(g / g.norm().clamp(min=1), p, settings)
