from grader.adamw.reference import Reference, Settings, Tensor


class StepCapped(Reference):
    """The step number is capped in the bias correction.

    With beta2 near 1 the correction still matters after thousands of steps. A large power of a beta just
    rounds to zero, so no cap is needed.
    """

    def adaptive_step(self, m: Tensor, v: Tensor, step: int, settings: Settings) -> Tensor:
        return super().adaptive_step(m, v, min(step, 1000), settings)
