from grader.adamw.reference import FunctionForm, Settings, Tensor


class ResultsSqueezed(FunctionForm):
    """Dimensions of size 1 are squeezed out of the results.

    The next step would broadcast the smaller shape against the gradient. An element-wise update never needs
    to reshape.
    """

    def call(self, p: Tensor, g: Tensor, m: Tensor, v: Tensor, step: int, settings: Settings) -> tuple:
        return tuple(result.squeeze() for result in super().call(p, g, m, v, step, settings))
