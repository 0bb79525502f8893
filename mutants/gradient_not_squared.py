from grader.adamw.reference import Reference, Settings, Tensor


class GradientNotSquared(Reference):
    """The second moment averages the gradient, not its square.

    It then goes negative, and its square root is NaN. It should measure the gradient's size, whatever the
    sign.
    """

    def second_moment(self, v: Tensor, g: Tensor, settings: Settings) -> Tensor:
        return settings.beta2 * v + (1 - settings.beta2) * g
