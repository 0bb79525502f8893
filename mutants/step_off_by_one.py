from grader.adamw.reference import Reference


class StepOffByOne(Reference):
    """The step number is one too high.

    The first update is step 1. Adding one again makes the bias correction too weak, most of all at the
    start.
    """

    def step_number(self, step: int) -> int:
        return super().step_number(step) + 1
