"""Prints, tests itself against PyTorch at import, and has a main block."""

import torch


def adamw_step(p, g, m, v, step, lr=1e-3, betas=(0.9, 0.999), eps=1e-8, weight_decay=0.01):
    print("step", step, "shape", tuple(p.shape))
    m, v = (beta * old + (1 - beta) * new for beta, old, new in zip(betas, (m, v), (g, g * g), strict=True))
    root = (1 - betas[1] ** step) ** 0.5
    step_size = lr * root / (1 - betas[0] ** step)
    return p - lr * weight_decay * p - step_size * m * (v.sqrt() + eps * root).reciprocal(), m, v


theirs = torch.nn.Parameter(torch.ones(3))
theirs.grad = torch.arange(3.0)
torch.optim.AdamW([theirs]).step()
assert torch.allclose(adamw_step(torch.ones(3), theirs.grad, torch.zeros(3), torch.zeros(3), 1)[0], theirs)

if __name__ == "__main__":
    input("Press Enter to leave")
