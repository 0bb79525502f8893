import torch

from grader.adamw.reference import Group, OptimizerForm, Tensor


class MissingGradientTakenAsZero(OptimizerForm):
    """A missing gradient is treated as zero.

    A frozen parameter then decays and drifts on its momentum. Skip it entirely.
    """

    def trainable(self, group: Group) -> list[Tensor]:
        for p in group["params"]:
            if p.grad is None:
                p.grad = torch.zeros_like(p)
        return super().trainable(group)
