from grader.adamw.reference import Reference, Settings, Tensor


class BetasSwapped(Reference):
    """beta1 and beta2 are swapped.

    betas[0] averages the gradient, and betas[1] its square. Swapped, step 1 still looks right and later
    steps do not.
    """

    def update(self, p: Tensor, g: Tensor, m: Tensor, v: Tensor, step: int, settings: Settings) -> tuple:
        swapped = settings._replace(beta1=settings.beta2, beta2=settings.beta1)
        return super().update(p, g, m, v, step, swapped)
