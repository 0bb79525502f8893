"""A solution with one mistake, for `make demo`. It trains well enough to go unnoticed."""

import torch


def adamw_step(parameter, gradient, m, v, step, lr=1e-3, betas=(0.9, 0.999), eps=1e-8, weight_decay=0.01):
    m = torch.lerp(gradient, m, betas[0])
    v = torch.lerp(gradient**2, v, betas[1])
    direction = m / (1 - betas[0] ** step) / torch.sqrt(v / (1 - betas[1] ** step) + eps)
    return parameter - lr * (direction + weight_decay * parameter), m, v
