"""As many courses teach it: folded eps, decay after the update, and an SGD that comes first."""

import math

from torch import zeros_like
from torch.optim import Optimizer


class SGD(Optimizer):
    def __init__(self, params, lr=0.1):
        super().__init__(params, {"lr": lr})


class Adamw(Optimizer):
    def __init__(self, params, weight_decay, betas, lr, eps):
        super().__init__(params, {"lr": lr, "betas": betas, "eps": eps, "weight_decay": weight_decay})

    def step(self, closure=None):
        loss = None if closure is None else closure()
        for group in self.param_groups:
            b1, b2 = group["betas"]
            for p in filter(lambda p: p.grad is not None, group["params"]):
                state = self.state[p]
                t = state.get("t", 1)
                state["m"] = b1 * state.get("m", zeros_like(p)) + (1 - b1) * p.grad.data
                state["v"] = b2 * state.get("v", zeros_like(p)) + (1 - b2) * p.grad.data**2
                rate = group["lr"] * math.sqrt(1 - b2**t) / (1 - b1**t)
                p.data -= rate * state["m"] / (state["v"].sqrt() + group["eps"])
                p.data -= group["lr"] * group["weight_decay"] * p.data
                state["t"] = t + 1
        return loss
