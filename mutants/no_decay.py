from grader.adamw.reference import Reference, Settings, Tensor


class NoDecay(Reference):
    """There is no weight decay.

    weight_decay has no effect, which leaves plain Adam. The parameter should also shrink a little at every
    step.
    """

    def decay(self, p: Tensor, step: int, settings: Settings) -> Tensor:
        return p
