from grader.adamw.reference import Reference, Settings, Tensor


class EpsInsideSqrtAndStored(Reference):
    """eps is inside the square root, and is added into the stored second moment.

    An in-place add, as in v.add_(eps).sqrt(), does both. Take the root first, then add eps to that new
    tensor.
    """

    def second_moment(self, v: Tensor, g: Tensor, settings: Settings) -> Tensor:
        return super().second_moment(v, g, settings) + settings.eps

    def denominator(self, v_hat: Tensor, settings: Settings) -> Tensor:
        return v_hat.sqrt()
