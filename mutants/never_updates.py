from grader.adamw.reference import Reference, Settings, Tensor


class NeverUpdates(Reference):
    """The update is never applied.

    The parameter comes out as it went in. Check that the new value is returned or stored: `p = ...` changes
    only a local name.
    """

    def update(self, p: Tensor, g: Tensor, m: Tensor, v: Tensor, step: int, settings: Settings) -> tuple:
        return p, m, v
