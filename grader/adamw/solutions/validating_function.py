"""Checks its arguments, and widens half precision while it works."""

import torch


def adamw_step(parameter, gradient, m, v, step, lr=1e-3, betas=(0.9, 0.999), eps=1e-8, weight_decay=0.01):
    tensors = parameter, gradient, m, v
    if len({(tensor.shape, tensor.dtype, tensor.device) for tensor in tensors}) > 1:
        raise ValueError("the tensors must agree in shape, dtype and device")
    if v.min() < 0 or not all(torch.isfinite(tensor).all().item() for tensor in tensors):
        raise ValueError("the tensors must be finite, and v not negative")
    if not isinstance(step, int) or step < 1 or not isinstance(betas, tuple):
        raise TypeError("step must be a positive int, and betas a tuple")
    if not 0 <= lr <= 1 or eps <= 0 or weight_decay < 0 or not all(0 <= beta < 1 for beta in betas):
        raise ValueError("a setting is out of range")
    wide = torch.promote_types(parameter.dtype, torch.float32)
    p, g, m, v = (tensor.to(wide) for tensor in tensors)
    m = m + (1 - betas[0]) * (g - m)
    v = v + (1 - betas[1]) * (g**2 - v)
    one = torch.ones(p.shape, dtype=wide, device=p.device)
    direction = m / (one - betas[0] ** step) / (torch.sqrt(v / (one - betas[1] ** step)) + eps)
    p = p - lr * (direction + weight_decay * p)
    return tuple(tensor.to(parameter.device, parameter.dtype) for tensor in (p, m, v))
