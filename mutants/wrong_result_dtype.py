from grader.adamw.reference import FunctionForm, Settings, Tensor


class WrongResultDtype(FunctionForm):
    """The results do not have the inputs' dtype.

    A cast inside the update changes the model's precision behind the caller's back. Return the dtype that
    came in.
    """

    def call(self, p: Tensor, g: Tensor, m: Tensor, v: Tensor, step: int, settings: Settings) -> tuple:
        return tuple(result.float() for result in super().call(p, g, m, v, step, settings))
