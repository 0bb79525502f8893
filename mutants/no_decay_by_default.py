from grader.adamw.reference import FunctionForm, Settings


class NoDecayByDefault(FunctionForm):
    """weight_decay defaults to zero.

    That is Adam's default. AdamW's is 0.01, and callers that leave it out count on that.
    """

    def defaults(self) -> Settings:
        return super().defaults()._replace(weight_decay=0.0)
