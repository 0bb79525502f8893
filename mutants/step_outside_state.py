from grader.adamw.reference import OptimizerForm


class StepOutsideState(OptimizerForm):
    """The step count is kept outside self.state.

    state_dict() does not save it, so a resumed run corrects full moments as if they were new.
    """

    def load_state_dict(self, state_dict: dict) -> None:
        super().load_state_dict(state_dict)
        for state in self.state.values():
            state.pop("step", None)
