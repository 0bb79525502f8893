from grader.adamw.reference import Group, OptimizerForm, Settings


class GroupWeightDecayIgnored(OptimizerForm):
    """A group's weight_decay is ignored.

    It is copied at construction, or kept under another key, so a group that asks for no decay is decayed
    anyway, with no error.
    """

    def settings_of(self, group: Group) -> Settings:
        return super().settings_of(group)._replace(weight_decay=self.defaults["weight_decay"])
