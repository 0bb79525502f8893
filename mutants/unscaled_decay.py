from grader.adamw.reference import Reference, Settings, Tensor


class UnscaledDecay(Reference):
    """The decay is not scaled by the learning rate.

    Each step should remove lr * weight_decay of the parameter. Without lr, the default settings decay a
    thousand times too fast.
    """

    def decay(self, p: Tensor, step: int, settings: Settings) -> Tensor:
        return (1 - settings.weight_decay) * p
