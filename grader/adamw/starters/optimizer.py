"""Your AdamW, as an optimizer class. Run `make grade` to see how far you are.

m = b1*m + (1 - b1)*g              v = b2*v + (1 - b2)*g^2
m_hat = m / (1 - b1^t)             v_hat = v / (1 - b2^t)
p = (1 - lr*wd)*p - lr * m_hat / (sqrt(v_hat) + eps)
"""

from collections.abc import Callable
from typing import Any

import torch


class AdamW(torch.optim.Optimizer):
    def __init__(
        self,
        params: Any,
        lr: float = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0.01,
    ) -> None:
        super().__init__(params, {"lr": lr, "betas": betas, "eps": eps, "weight_decay": weight_decay})

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        """Update, in place, every parameter that has a gradient.

        Each group in `self.param_groups` holds its settings, and its parameters under "params".
        Keep a parameter's moments and step count in the dictionary `self.state[p]`.
        """
        raise NotImplementedError
