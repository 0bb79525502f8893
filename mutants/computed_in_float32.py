from grader.adamw.reference import FunctionForm, Settings, Tensor


class ComputedInFloat32(FunctionForm):
    """float64 inputs are rounded to float32 inside the update.

    Casting back afterwards restores the dtype but not the lost digits. Work in at least the inputs'
    precision.
    """

    def call(self, p: Tensor, g: Tensor, m: Tensor, v: Tensor, step: int, settings: Settings) -> tuple:
        results = super().call(p.float(), g.float(), m.float(), v.float(), step, settings)
        return tuple(result.to(p.dtype) for result in results)
