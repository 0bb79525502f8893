"""In-place fused operations and a float32 tensor for the step, with PyTorch's class imported beside it."""

import torch
from torch.optim import AdamW

BASELINE = AdamW


class CustomAdamW(torch.optim.Optimizer):
    def __init__(self, params, learning_rate=1e-3, betas=(0.9, 0.95), epsilon=1e-8, wd=0.0):
        super().__init__(params, dict(lr=learning_rate, betas=betas, eps=epsilon, weight_decay=wd))

    @torch.no_grad()
    def step(self, closure=None):
        for group in self.param_groups:
            first, second = group["betas"]
            for p in group["params"]:
                if p.grad is None:
                    continue
                if p not in self.state:
                    self.state[p] = {
                        "step": torch.zeros(()),
                        "a": torch.zeros_like(p),
                        "b": torch.zeros_like(p),
                    }
                t, a, b = self.state[p].values()
                t += 1
                a.lerp_(p.grad, 1 - first)
                b.mul_(second).addcmul_(p.grad, p.grad, value=1 - second)
                p.mul_(1 - group["lr"] * group["weight_decay"])
                scale = (b / (1 - second**t)).sqrt_().add_(group["eps"])
                p.addcdiv_(a, scale, value=-group["lr"] / (1 - first**t).item())
