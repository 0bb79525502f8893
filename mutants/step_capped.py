from grader.adamw.reference import Reference


class StepCapped(Reference):
    """The step number is capped in the bias correction.

    With beta2 near 1 the correction still matters after thousands of steps. A large power of a beta just
    rounds to zero, so no cap is needed.
    """

    def step_number(self, step: int) -> int:
        return min(super().step_number(step), 1000)
