from grader.adamw.reference import Group, OptimizerForm, Settings


class LrNotReadFromGroup(OptimizerForm):
    """The learning rate is not read from group['lr'].

    It is copied at construction, or kept under another key. Schedulers write to group['lr'], so they would
    have no effect.
    """

    def settings_of(self, group: Group) -> Settings:
        return super().settings_of(group)._replace(lr=self.defaults["lr"])
