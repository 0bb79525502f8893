from argparse import Namespace

import numpy as np

from grader.adamw.steps import Settings
from grader.adamw.walkthrough import Numbers, explain
from grader.commands import options_from
from grader.errors import UsageError
from grader.grading.judge import settle_convention
from grader.grading.learner import Failure
from grader.grading.session import Session
from grader.isolation.sandbox import Faulted
from grader.options import DEFAULT_EXERCISE
from grader.reports.terminal import new_console


@np.errstate(all="ignore")
def run(arguments: Namespace) -> int:
    if arguments.exercise != DEFAULT_EXERCISE:
        raise UsageError("explain walks through AdamW only")
    settings = Settings(*(getattr(arguments, name) for name in Settings._fields))
    numbers = Numbers(arguments.p, arguments.g, arguments.m, arguments.v, arguments.step, settings)
    numbers.validate()
    console = new_console()
    if arguments.path is None:
        explain(numbers, console)
        return 0
    with Session(options_from(arguments), arguments.launcher) as session:
        if (level := session.rubric.config.feedback) != "full":
            raise UsageError(
                f"this course's feedback level is '{level}', so run explain without a submission"
            )
        submission = session.read(arguments.path)
        try:
            if submission.problem:
                raise Faulted(submission.problem)
            with session.children.open(submission) as sandbox:
                learner = session.children.load(sandbox, submission, session.rubric.form)
                settle_convention(learner, session.rubric)
                explain(numbers, console, learner)
        except (Faulted, Failure) as error:
            explain(numbers, console)
            console.print(f"\nYour values are missing. {getattr(error, 'fault', error)}", style="red")
            return 1
    return 0
