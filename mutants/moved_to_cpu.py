from grader.adamw.reference import FunctionForm, Settings, Tensor


class MovedToCpu(FunctionForm):
    """The results are moved to the CPU.

    On an accelerator, the next step would mix devices and fail. Leave tensors where they are.
    """

    def call(self, p: Tensor, g: Tensor, m: Tensor, v: Tensor, step: int, settings: Settings) -> tuple:
        return tuple(result.cpu() for result in super().call(p, g, m, v, step, settings))
