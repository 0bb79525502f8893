from grader.adamw.reference import Reference, Settings, Tensor


class ZeroDecayTakenForDefault(Reference):
    """weight_decay=0 is replaced by the default.

    `weight_decay or 0.01` takes zero for a missing value, so the decay can never be switched off.
    """

    def decay(self, p: Tensor, step: int, settings: Settings) -> Tensor:
        return super().decay(p, step, settings._replace(weight_decay=settings.weight_decay or 0.01))
