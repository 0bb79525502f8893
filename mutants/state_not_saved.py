from grader.adamw.reference import OptimizerForm


class StateNotSaved(OptimizerForm):
    """The moments and the step count are kept outside self.state[p].

    state_dict() saves only what is stored under the parameter itself, not under its id or in a dictionary
    of your own, so a resumed run starts again from nothing.
    """

    def load_state_dict(self, state_dict: dict) -> None:
        super().load_state_dict(state_dict)
        self.state.clear()
