from grader.adamw.reference import Reference, Settings, Tensor


class SecondMomentIsASum(Reference):
    """The second moment adds the whole squared gradient.

    It should be a running average, so the square enters with the weight 1 - beta2.
    """

    def second_moment(self, v: Tensor, g: Tensor, settings: Settings) -> Tensor:
        return settings.beta2 * v + g * g
