from grader.adamw.reference import Reference, Settings, Tensor


class SecondMomentUsesBeta1(Reference):
    """The second moment is averaged with beta1.

    It has its own, slower rate, beta2, and its bias correction assumes that rate.
    """

    def second_moment(self, v: Tensor, g: Tensor, settings: Settings) -> Tensor:
        return settings.beta1 * v + (1 - settings.beta1) * g * g
