from grader.adamw.reference import Reference, Settings


class CorrectionIgnoresStep(Reference):
    """The bias correction does not change with the step.

    Step 1 comes out right, but the correction has to fade as the moments fill up. Raise each beta to the
    power of the step number, and make sure that number advances.
    """

    def first_correction(self, step: int, settings: Settings) -> float:
        return 1 - settings.beta1

    def second_correction(self, step: int, settings: Settings) -> float:
        return 1 - settings.beta2
