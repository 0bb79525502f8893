from grader.adamw.reference import FunctionForm, Settings, Tensor


class MomentsDetached(FunctionForm):
    """The returned moments are detached.

    Differentiating through several steps goes through the moments, so they have to stay in the graph.
    """

    def call(self, p: Tensor, g: Tensor, m: Tensor, v: Tensor, step: int, settings: Settings) -> tuple:
        p, m, v = super().call(p, g, m, v, step, settings)
        return p, m.detach(), v.detach()
