from grader.adamw.reference import Reference, Settings, Tensor


class SecondMomentForgotten(Reference):
    """The second moment starts from zero at every step.

    The new one is never stored, or the old one never read. `v = ...` changes a local name, not the state.
    """

    def update(self, p: Tensor, g: Tensor, m: Tensor, v: Tensor, step: int, settings: Settings) -> tuple:
        return super().update(p, g, m, 0 * v, step, settings)
