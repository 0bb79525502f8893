from grader.adamw.reference import Reference, Settings, Tensor


class EpsMissing(Reference):
    """eps is never added.

    Wherever the gradient has always been zero, the update divides zero by zero and the parameter turns to
    NaN.
    """

    def denominator(self, v_hat: Tensor, settings: Settings) -> Tensor:
        return v_hat.sqrt()
