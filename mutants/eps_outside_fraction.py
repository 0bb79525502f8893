from grader.adamw.reference import Reference, Settings, Tensor


class EpsOutsideFraction(Reference):
    """eps is added to the parameter, not to the denominator.

    Brackets are missing: `a / b + eps` divides first, so nothing stops a division by zero.
    """

    def denominator(self, v_hat: Tensor, settings: Settings) -> Tensor:
        return v_hat.sqrt()

    def combine(self, p: Tensor, move: Tensor, step: int, settings: Settings) -> Tensor:
        return super().combine(p, move - settings.eps, step, settings)
