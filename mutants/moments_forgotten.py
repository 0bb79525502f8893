from grader.adamw.reference import Reference, Settings, Tensor


class MomentsForgotten(Reference):
    """The moments start from zero at every step.

    Nothing is averaged, because the new moments are never stored or the old ones never read. `m = ...`
    changes a local name, not the state.
    """

    def update(self, p: Tensor, g: Tensor, m: Tensor, v: Tensor, step: int, settings: Settings) -> tuple:
        return super().update(p, g, 0 * m, 0 * v, step, settings)
