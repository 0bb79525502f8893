import torch

from grader.adamw.reference import OptimizerForm, Settings, Tensor


class OneDtypeOnly(OptimizerForm):
    """The optimizer works for float32 only.

    State made with torch.zeros(p.shape) is always float32. Make it with zeros_like, so that it follows the
    parameter.
    """

    def train(self, p: Tensor, settings: Settings) -> None:
        torch.zeros(p.shape).lerp_(p.grad, 1 - settings.beta1)
        super().train(p, settings)
