from grader.adamw.reference import Reference, Settings


class SecondMomentUncorrected(Reference):
    """The second moment is not bias-corrected.

    It starts at zero and fills slowly, so early steps are far too long: thirty times at step 1, with the
    default betas.
    """

    def second_correction(self, step: int, settings: Settings) -> float:
        return 1
