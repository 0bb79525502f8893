from grader.adamw.reference import Group, OptimizerForm, Settings


class LrReadOnce(OptimizerForm):
    """Each group's learning rate is read only once.

    Schedulers change group['lr'] between steps, so read it again in every step.
    """

    def settings_of(self, group: Group) -> Settings:
        return super().settings_of(group)._replace(lr=group.setdefault("first_lr", group["lr"]))
