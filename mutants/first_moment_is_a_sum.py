from grader.adamw.reference import Reference, Settings, Tensor


class FirstMomentIsASum(Reference):
    """The first moment adds the whole gradient.

    That is SGD's momentum, a running sum. Adam keeps a running average, so the gradient enters with the
    weight 1 - beta1.
    """

    def first_moment(self, m: Tensor, g: Tensor, settings: Settings) -> Tensor:
        return settings.beta1 * m + g
