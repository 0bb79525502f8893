from grader.adamw.reference import Reference, Settings


class CorrectionsSwapped(Reference):
    """Each moment is corrected with the other's beta.

    The first moment's bias comes from beta1 and the second's from beta2, and each needs its own correction.
    """

    def first_correction(self, step: int, settings: Settings) -> float:
        return 1 - settings.beta2**step

    def second_correction(self, step: int, settings: Settings) -> float:
        return 1 - settings.beta1**step
