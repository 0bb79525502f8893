"""Folded eps, the paper's names for the settings, float32 state, no closure, and p.data rebound."""

import torch


class MyOptimizer(torch.optim.Optimizer):
    def __init__(self, parameters, alpha, beta1, beta2, epsilon, lambda_):
        if min(alpha, beta1, beta2, epsilon) <= 0:
            raise ValueError("must be positive")
        self.beta1, self.beta2, self.epsilon = beta1, beta2, epsilon
        super().__init__(parameters, {"lr": alpha, "weight_decay": lambda_})

    def step(self):
        for group in self.param_groups:
            for p in group["params"]:
                if p.grad is not None:
                    self.move(p, self.state[p], group["lr"], group["weight_decay"])

    def move(self, p, state, lr, decay):
        if "count" not in state:
            state.update(count=0, mean=torch.zeros(p.shape), square=torch.zeros(p.shape))
        state["count"] += 1
        state["mean"].mul_(self.beta1).add_((1 - self.beta1) * p.grad)
        state["square"].mul_(self.beta2).add_((1 - self.beta2) * p.grad * p.grad)
        rate = lr * (1 - self.beta2 ** state["count"]) ** 0.5 / (1 - self.beta1 ** state["count"])
        p.data = p.data * (1 - lr * decay) - rate * state["mean"] / (state["square"].sqrt() + self.epsilon)
