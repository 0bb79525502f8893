from grader.adamw.reference import Reference, Settings, Tensor


class CorrectedMomentsKept(Reference):
    """The bias-corrected moments are kept in place of the running ones.

    The next step corrects them again, so the error compounds. Use the corrected values for this update
    only.
    """

    def kept(self, m: Tensor, v: Tensor, step: int, settings: Settings) -> tuple:
        return m / self.first_correction(step, settings), v / self.second_correction(step, settings)
