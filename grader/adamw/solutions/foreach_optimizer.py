"""Decay after the update, with a group's parameters stepped together."""

import torch


class AdamWOptimizer(torch.optim.Optimizer):
    def __init__(self, params, **settings):
        super().__init__(
            params, {"lr": 1e-3, "betas": (0.9, 0.999), "eps": 1e-8, "weight_decay": 0.01} | settings
        )

    @torch.no_grad()
    def step(self, closure=None):
        for group in self.param_groups:
            live = [p for p in group["params"] if p.grad is not None]
            if live:
                torch._foreach_add_(live, [self.direction(p, group) for p in live], alpha=-group["lr"])
                torch._foreach_mul_(live, 1 - group["lr"] * group["weight_decay"])

    def direction(self, p, group):
        state, corrected = self.state[p], []
        for name, beta, sample in zip("mv", group["betas"], (p.grad, p.grad.square()), strict=True):
            state[name] = state.get(name, 0) * beta + (1 - beta) * sample
            state[name + "_power"] = state.get(name + "_power", 1.0) * beta
            corrected.append(state[name] / (1 - state[name + "_power"]))
        return corrected[0] / (corrected[1].sqrt() + group["eps"])
