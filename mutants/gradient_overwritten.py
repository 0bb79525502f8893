from grader.adamw.reference import OptimizerForm, Settings, Tensor


class GradientOverwritten(OptimizerForm):
    """step() overwrites p.grad.

    An in-place operation, such as grad.pow_(2), changes what logging, clipping and other optimizers see.
    """

    def train(self, p: Tensor, settings: Settings) -> None:
        super().train(p, settings)
        p.grad.pow_(2)
