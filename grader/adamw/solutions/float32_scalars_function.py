"""Every scalar is a float32 tensor."""

import torch


def adamw_step(p, g, m, v, step, lr=1e-3, betas=(0.9, 0.999), eps=1e-8, weight_decay=0.01):
    lr, beta1, beta2, eps, decay, t = map(torch.tensor, (lr, *betas, eps, weight_decay, float(step)))
    m = beta1 * m + (1 - beta1) * g
    v = beta2 * v + (1 - beta2) * g.pow(2)
    move = lr * (m / (1 - beta1**t)) / ((v / (1 - beta2**t)) ** 0.5 + eps)
    return p * (1 - lr * decay) - move, m, v
