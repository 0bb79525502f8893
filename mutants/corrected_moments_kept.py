from grader.adamw.reference import Reference, Settings, Tensor


class CorrectedMomentsKept(Reference):
    """The bias-corrected moments are kept in place of the running ones.

    The next step corrects them again, so the error compounds. Use the corrected values for this update
    only.
    """

    def update(self, p: Tensor, g: Tensor, m: Tensor, v: Tensor, step: int, settings: Settings) -> tuple:
        p, m, v = super().update(p, g, m, v, step, settings)
        return p, m / self.first_correction(step, settings), v / self.second_correction(step, settings)
