from grader.adamw.reference import FunctionForm, Settings


class WrongDefaultLr(FunctionForm):
    """lr has the wrong default.

    It is 1e-3, and callers that leave it out count on that.
    """

    def defaults(self) -> Settings:
        return super().defaults()._replace(lr=1e-2)
