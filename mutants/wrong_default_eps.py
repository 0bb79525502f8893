from grader.adamw.reference import FunctionForm, Settings


class WrongDefaultEps(FunctionForm):
    """eps has the wrong default.

    Libraries differ on this. PyTorch's, and this exercise's, is 1e-8.
    """

    def defaults(self) -> Settings:
        return super().defaults()._replace(eps=1e-7)
