from grader.adamw.reference import DecayAfterUpdate


class DecayAfterUpdate(DecayAfterUpdate):
    """The decay is applied after the update.

    That shrinks the step along with the parameter. Some textbooks do so, but here the decay acts on the old
    parameter.
    """
