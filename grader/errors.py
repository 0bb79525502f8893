"""The two ways a run ends without a grade. Neither is ever the learner's zero."""


class UsageError(Exception):
    """The command or its configuration is wrong (exit status 2)."""


class GraderFailure(Exception):
    """The grader itself broke (exit status 3)."""
