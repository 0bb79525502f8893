from grader.adamw.reference import Reference, Settings


class FirstMomentUncorrected(Reference):
    """The first moment is not bias-corrected.

    It starts at zero, so early steps are too short: ten times too short at step 1, with the default betas.
    """

    def first_correction(self, step: int, settings: Settings) -> float:
        return 1
