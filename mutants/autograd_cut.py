from grader.adamw.reference import FunctionForm, Settings, Tensor


class AutogradCut(FunctionForm):
    """The results are cut off from autograd.

    no_grad, detach() and .data are right for an optimizer class, but a caller may differentiate through
    this function, to learn a learning rate for example.
    """

    def call(self, p: Tensor, g: Tensor, m: Tensor, v: Tensor, step: int, settings: Settings) -> tuple:
        return tuple(result.detach() for result in super().call(p, g, m, v, step, settings))
