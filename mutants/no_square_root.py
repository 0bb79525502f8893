from grader.adamw.reference import Reference, Settings, Tensor


class NoSquareRoot(Reference):
    """The square root is missing.

    The second moment is in units of gradient squared. Without the root, large gradients give tiny steps and
    small ones give huge steps.
    """

    def denominator(self, v_hat: Tensor, settings: Settings) -> Tensor:
        return v_hat + settings.eps
