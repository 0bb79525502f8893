from grader.adamw.reference import Reference, Settings, Tensor


class EpsHardCoded(Reference):
    """The eps argument is ignored.

    The update always uses 1e-8. Half-precision training needs a larger value, and passes it in.
    """

    def denominator(self, v_hat: Tensor, settings: Settings) -> Tensor:
        return v_hat.sqrt() + 1e-8
