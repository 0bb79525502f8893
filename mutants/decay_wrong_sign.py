from grader.adamw.reference import Reference, Settings, Tensor


class DecayWrongSign(Reference):
    """The decay has the wrong sign.

    The parameter grows by lr * weight_decay of itself at every step, where it should shrink by that much.
    """

    def decay(self, p: Tensor, step: int, settings: Settings) -> Tensor:
        return (1 + settings.lr * settings.weight_decay) * p
