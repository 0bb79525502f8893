from grader.adamw.reference import Reference, Settings, Tensor


class EpsStoredInSecondMoment(Reference):
    """eps is added into the stored second moment.

    It piles up there from step to step. Add it to a temporary value, and beware of in-place operations on
    the state.
    """

    def second_moment(self, v: Tensor, g: Tensor, settings: Settings) -> Tensor:
        return super().second_moment(v, g, settings) + settings.eps
