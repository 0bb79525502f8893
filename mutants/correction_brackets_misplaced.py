from grader.adamw.reference import Reference, Settings


class CorrectionBracketsMisplaced(Reference):
    """The bias correction raises 1 - beta to the power of the step.

    That shrinks toward zero, where the correction should grow toward 1. Only beta is raised to the power.
    """

    def first_correction(self, step: int, settings: Settings) -> float:
        return (1 - settings.beta1) ** step

    def second_correction(self, step: int, settings: Settings) -> float:
        return (1 - settings.beta2) ** step
