from grader.adamw.reference import FunctionForm, Settings, Tensor


class GradientDetached(FunctionForm):
    """The gradient is detached.

    Meta-learning differentiates through the gradient as well, so that path has to stay in the graph.
    """

    def call(self, p: Tensor, g: Tensor, m: Tensor, v: Tensor, step: int, settings: Settings) -> tuple:
        return super().call(p, g.detach(), m, v, step, settings)
