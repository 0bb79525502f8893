"""The baseline: the grader's checks as plain pytest tests, with the solution in the same process.

A bare `mutmut run` uses these too. There is no isolation here, so run only code that you trust.
"""

import importlib.util
import os
from pathlib import Path

import pytest

from grader.adamw import driver
from grader.grading.judge import settle_convention
from grader.grading.learner import Learner
from grader.grading.rubric import Rubric
from grader.isolation.faults import describe
from grader.isolation.messages import Limits, Loaded
from grader.isolation.sandbox import Faulted
from grader.isolation.wire import validated
from grader.options import Options

SOLUTION = Path(os.environ.get("SOLUTION", "grader/adamw/solutions/plain_function.py"))


class SameProcess:
    def __init__(self, subject):
        self.subject = subject

    def ask(self, action, returns, /, **arguments):
        try:
            return validated(getattr(self.subject, action)(**arguments), returns)
        except Exception as error:
            raise Faulted(describe(error, None, Limits())) from error

    def stream(self, action, returns, count, /, **arguments):
        return (validated(item, returns) for item in getattr(self.subject, action)(**arguments))


# mutmut recognises a module by its dotted path.
spec = importlib.util.spec_from_file_location(".".join(SOLUTION.with_suffix("").parts), SOLUTION)
module = importlib.util.module_from_spec(spec)
spec.loader.exec_module(module)
subject, rubric = driver.find(vars(module), None), Rubric(Options())


@pytest.fixture(scope="module")
def learner():
    learner = Learner(SameProcess(subject), Loaded(subject.form, subject.name), seed=1)
    settle_convention(learner, rubric)
    return learner


@pytest.mark.parametrize("check", rubric.checks(subject.form), ids=lambda check: check.id)
def test_check(learner, check):
    check.run(learner.begin(check.id))
