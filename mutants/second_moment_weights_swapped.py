from grader.adamw.reference import Reference, Settings, Tensor


class SecondMomentWeightsSwapped(Reference):
    """The second moment's two weights are swapped.

    beta2 is the share of the old average that is kept. Note that lerp's weight is the share of the new
    value.
    """

    def second_moment(self, v: Tensor, g: Tensor, settings: Settings) -> Tensor:
        return (1 - settings.beta2) * v + settings.beta2 * g * g
