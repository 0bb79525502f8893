from grader.adamw.reference import Reference, Settings, Tensor


class GradientAscent(Reference):
    """The step goes up the gradient.

    The gradient points toward higher loss, so the adaptive step must be subtracted.
    """

    def adaptive_step(self, m: Tensor, v: Tensor, step: int, settings: Settings) -> Tensor:
        return -super().adaptive_step(m, v, step, settings)
