from grader.adamw.reference import Reference, Settings, Tensor


class GradientClipped(Reference):
    """The gradient is clipped.

    Clipping is the training loop's choice. AdamW takes the gradient as given, and the second moment absorbs
    its scale.
    """

    def gradient(self, g: Tensor, p: Tensor, settings: Settings) -> Tensor:
        return super().gradient(g.clamp(-1, 1), p, settings)
