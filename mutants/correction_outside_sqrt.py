from grader.adamw.reference import Reference, Settings


class CorrectionOutsideSqrt(Reference):
    """The second moment's correction is outside the square root.

    The correction belongs to v, so the root of v is divided by the root of the correction, not by the whole
    of it.
    """

    def second_correction(self, step: int, settings: Settings) -> float:
        return (1 - settings.beta2**step) ** 2
