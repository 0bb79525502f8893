from grader.adamw.reference import FunctionForm, Settings, Tensor


class ModifiesInputs(FunctionForm):
    """An input is changed in place.

    The caller still owns those tensors. `*=`, `+=` and methods that end in an underscore all write into
    them: build new tensors instead.
    """

    def call(self, p: Tensor, g: Tensor, m: Tensor, v: Tensor, step: int, settings: Settings) -> tuple:
        results = super().call(p.clone(), g, m, v, step, settings)
        p.data.copy_(results[0])
        return results
