from grader.adamw.reference import Reference, Settings, Tensor


class DecayUsesCorrectedLr(Reference):
    """The decay uses the bias-corrected step size.

    Bias correction is for the moments alone. The decay takes the plain learning rate, so do not overwrite
    lr with the corrected value.
    """

    def decay(self, p: Tensor, step: int, settings: Settings) -> Tensor:
        return (1 - self.folded_step_size(step, settings) * settings.weight_decay) * p
