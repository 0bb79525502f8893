from grader.adamw.reference import Reference, Settings, Tensor


class NoDecayOnVectors(Reference):
    """Parameters of rank 0 or 1 are not decayed.

    Training scripts often exempt biases, but they do it with a parameter group. The update itself treats
    every shape alike.
    """

    def update(self, p: Tensor, g: Tensor, m: Tensor, v: Tensor, step: int, settings: Settings) -> tuple:
        if p.ndim < 2:
            settings = settings._replace(weight_decay=0.0)
        return super().update(p, g, m, v, step, settings)
