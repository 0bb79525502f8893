"""Your AdamW, as a pure function. Run `make grade` to see how far you are.

m = b1*m + (1 - b1)*g              v = b2*v + (1 - b2)*g^2
m_hat = m / (1 - b1^t)             v_hat = v / (1 - b2^t)
p = (1 - lr*wd)*p - lr * m_hat / (sqrt(v_hat) + eps)
"""

from torch import Tensor


def adamw_step(
    parameter: Tensor,
    gradient: Tensor,
    first_moment: Tensor,
    second_moment: Tensor,
    step: int,
    lr: float = 1e-3,
    betas: tuple[float, float] = (0.9, 0.999),
    eps: float = 1e-8,
    weight_decay: float = 0.01,
) -> tuple[Tensor, Tensor, Tensor]:
    """Return (new_parameter, new_first_moment, new_second_moment) after one update.

    The four tensors share a shape, dtype and device, and so must the results. `step` counts from 1.
    Return the running moments, not the corrected ones. Change no input, and keep autograd working.
    """
    raise NotImplementedError
