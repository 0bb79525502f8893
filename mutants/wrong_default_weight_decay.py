from grader.adamw.reference import FunctionForm, Settings


class WrongDefaultWeightDecay(FunctionForm):
    """weight_decay has the wrong default.

    AdamW's is 0.01, where Adam's is zero, and callers that leave it out count on that.
    """

    def defaults(self) -> Settings:
        return super().defaults()._replace(weight_decay=0.0)
