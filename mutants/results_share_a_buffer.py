import torch

from grader.adamw.reference import FunctionForm, Settings, Tensor


class ResultsShareABuffer(FunctionForm):
    """Every call writes its results into the same tensors.

    A caller that keeps an earlier result sees it change. Build new tensors in each call.
    """

    def call(self, p: Tensor, g: Tensor, m: Tensor, v: Tensor, step: int, settings: Settings) -> tuple:
        p, m, v = super().call(p, g, m, v, step, settings)
        if p.requires_grad or p.is_inference():
            return p, m, v
        buffer = vars(self).setdefault(f"buffer {p.shape} {p.dtype}", torch.empty_like(p))
        return buffer.copy_(p), m, v
