from grader.adamw.reference import OptimizerForm, Tensor


class MomentsShared(OptimizerForm):
    """All parameters share one pair of moments.

    Each parameter's history is mixed into the next one's. Keep the moments in self.state[p].
    """

    def moments_of(self, p: Tensor) -> dict:
        return self.state[self.param_groups[0]["params"][0]]
