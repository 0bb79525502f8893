from grader.adamw.reference import Reference, Settings


class SecondCorrectionUsesBeta1(Reference):
    """The second moment is corrected with beta1.

    Its bias comes from its own rate, beta2.
    """

    def second_correction(self, step: int, settings: Settings) -> float:
        return 1 - settings.beta1**step
