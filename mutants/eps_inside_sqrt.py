from grader.adamw.reference import Reference, Settings, Tensor


class EpsInsideSqrt(Reference):
    """eps is inside the square root.

    That makes the smallest denominator sqrt(eps), 1e-4 rather than 1e-8, so small gradients barely move the
    parameter.
    """

    def denominator(self, v_hat: Tensor, settings: Settings) -> Tensor:
        return (v_hat + settings.eps).sqrt()
