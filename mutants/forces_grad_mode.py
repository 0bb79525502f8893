import torch

from grader.adamw.reference import FunctionForm, Settings, Tensor


class ForcesGradMode(FunctionForm):
    """Grad mode is switched on inside the function.

    A training loop calls the update under no_grad. Overriding that keeps the graph of every step in memory.
    """

    def call(self, p: Tensor, g: Tensor, m: Tensor, v: Tensor, step: int, settings: Settings) -> tuple:
        with torch.enable_grad():
            return super().call(p, g, m, v, step, settings)
