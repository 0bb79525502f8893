from grader.adamw.reference import Reference, Settings, Tensor


class LrMissingFromStep(Reference):
    """The adaptive step is not multiplied by the learning rate.

    The ratio of the moments is about 1, so without lr every coordinate moves by about 1 at each step.
    """

    def adaptive_step(self, m: Tensor, v: Tensor, step: int, settings: Settings) -> Tensor:
        return super().adaptive_step(m, v, step, settings._replace(lr=1.0))
