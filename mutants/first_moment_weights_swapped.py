from grader.adamw.reference import Reference, Settings, Tensor


class FirstMomentWeightsSwapped(Reference):
    """The first moment's two weights are swapped.

    beta1 is the share of the old average that is kept. Note that lerp's weight is the share of the new
    value.
    """

    def first_moment(self, m: Tensor, g: Tensor, settings: Settings) -> Tensor:
        return (1 - settings.beta1) * m + settings.beta1 * g
