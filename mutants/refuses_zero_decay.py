from grader.adamw.reference import OptimizerForm, Settings


class RefusesZeroDecay(OptimizerForm):
    """weight_decay=0 is refused.

    Zero is how decay is switched off, usually for biases and norms. Only a negative value is invalid.
    """

    def validate(self, settings: Settings) -> None:
        super().validate(settings)
        if settings.weight_decay <= 0:
            raise ValueError("weight_decay must be positive")
