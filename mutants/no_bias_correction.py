from grader.adamw.reference import Reference, Settings


class NoBiasCorrection(Reference):
    """There is no bias correction.

    Both moments start at zero, so they are too small at first, and by different factors. Uncorrected, the
    first step is about three times too long with the default betas.
    """

    def first_correction(self, step: int, settings: Settings) -> float:
        return 1

    def second_correction(self, step: int, settings: Settings) -> float:
        return 1
