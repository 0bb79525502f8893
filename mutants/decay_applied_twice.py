from grader.adamw.reference import Reference, Settings, Tensor


class DecayAppliedTwice(Reference):
    """Weight decay is applied to the parameter and also added to the gradient.

    Only the direct shrinking belongs in AdamW. The moments must see the plain gradient.
    """

    def gradient(self, g: Tensor, p: Tensor, settings: Settings) -> Tensor:
        return g + settings.weight_decay * p
