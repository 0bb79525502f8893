from grader.adamw.reference import Reference, Settings, Tensor


class NoDecayOnVectors(Reference):
    """Parameters of rank 0 or 1 are not decayed.

    Training scripts often exempt biases, but they do it with a parameter group. The update itself treats
    every shape alike.
    """

    def combine(self, p: Tensor, move: Tensor, step: int, settings: Settings) -> Tensor:
        return super().combine(p, move, step, settings) if p.ndim > 1 else p - move
