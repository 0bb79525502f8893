from grader.adamw.reference import FunctionForm, Settings


class WrongDefaultBetas(FunctionForm):
    """betas has the wrong default.

    Large models are often trained with other values, but the default is (0.9, 0.999).
    """

    def defaults(self) -> Settings:
        return super().defaults()._replace(beta2=0.95)
