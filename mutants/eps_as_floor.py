from grader.adamw.reference import Reference, Settings, Tensor


class EpsAsFloor(Reference):
    """eps is used as a floor instead of being added.

    Clamping also avoids dividing by zero, but it gives steps up to twice as long for gradients near eps.
    """

    def denominator(self, v_hat: Tensor, settings: Settings) -> Tensor:
        return v_hat.sqrt().clamp(min=settings.eps)
