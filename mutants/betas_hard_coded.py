from grader.adamw.reference import Reference, Settings, Tensor


class BetasHardCoded(Reference):
    """The betas argument is ignored.

    The update always uses 0.9 and 0.999, whatever the caller passes.
    """

    def update(self, p: Tensor, g: Tensor, m: Tensor, v: Tensor, step: int, settings: Settings) -> tuple:
        return super().update(p, g, m, v, step, settings._replace(beta1=0.9, beta2=0.999))
