"""lerp, addcmul and addcdiv."""

import math

import torch


def adamw_step(w, dw, avg, avg_sq, t, lr=1e-3, betas=(0.9, 0.999), eps=1e-8, weight_decay=1e-2):
    avg = torch.lerp(avg, dw, 1 - betas[0])
    avg_sq = torch.addcmul(avg_sq * betas[1], dw, dw, value=1 - betas[1])
    denominator = avg_sq.sqrt() / math.sqrt(1 - betas[1] ** t) + eps
    w = torch.addcdiv(w * (1 - lr * weight_decay), avg, denominator, value=-lr / (1 - betas[0] ** t))
    return w, avg, avg_sq
