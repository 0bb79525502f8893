"""Works on flat float64 copies, through a helper class."""

from dataclasses import dataclass

import torch


@dataclass
class Average:
    beta: float
    value: torch.Tensor

    def after(self, sample):
        return Average(self.beta, self.beta * self.value + (1 - self.beta) * sample)

    def unbiased(self, count):
        return self.value / (1 - pow(self.beta, count))


def adamw_step(*arguments, lr=1e-3, betas=(0.9, 0.999), eps=1e-8, weight_decay=0.01):
    *tensors, count = arguments
    p, g, m, v = (tensor.reshape(-1).double() for tensor in tensors)
    mean, square = Average(betas[0], m).after(g), Average(betas[1], v).after(g * g)
    p = p - lr * weight_decay * p - lr * mean.unbiased(count) / (square.unbiased(count).sqrt() + eps)
    return tuple(flat.reshape(tensors[0].shape).type_as(tensors[0]) for flat in (p, mean.value, square.value))
