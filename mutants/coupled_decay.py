from grader.adamw.reference import Reference, Settings, Tensor


class CoupledDecay(Reference):
    """Weight decay is added to the gradient.

    That is Adam with L2, not AdamW: the decay passes through the moments and is divided by the gradient's
    size. Shrink the parameter directly instead.
    """

    def gradient(self, g: Tensor, p: Tensor, settings: Settings) -> Tensor:
        return g + settings.weight_decay * p

    def decay(self, p: Tensor, step: int, settings: Settings) -> Tensor:
        return p
