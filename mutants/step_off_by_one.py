from grader.adamw.reference import Reference, Settings, Tensor


class StepOffByOne(Reference):
    """The step number is one too high.

    The first update is step 1. Adding one again makes the bias correction too weak, most of all at the
    start.
    """

    def adaptive_step(self, m: Tensor, v: Tensor, step: int, settings: Settings) -> Tensor:
        return super().adaptive_step(m, v, step + 1, settings)
