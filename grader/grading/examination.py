"""One submission's visit to one child. Learners' files, mutants and right solutions all come this way."""

import contextlib
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from grader.grading.children import Children
from grader.grading.judge import Outcome, run_check, settle_convention
from grader.grading.learner import Array, Failure, Learner
from grader.grading.report import Convention, Counterexample
from grader.grading.rubric import Rubric
from grader.grading.submission import Submission
from grader.grading.workbench import probe
from grader.isolation.messages import Fault, Isolation
from grader.isolation.sandbox import Faulted, Sandbox

# A grade stops at a failed gate and gathers feedback. An audit runs all that earns points.
# A kill needs only one failure, or one remark.
Purpose = Literal["grade", "audit", "kill"]


@dataclass
class Examination:
    problem: Fault | None = None  # what stopped it early
    basics: tuple[str, ...] = ()
    isolation: Isolation | None = None
    learner: Learner | None = None
    convention: Convention | None = None
    outcomes: dict[str, Outcome] = field(default_factory=dict)
    output: str = ""
    fixed_probe: Array | None = None
    fresh_probe: Array | None = None
    localisation: str | None = None
    counterexamples: dict[str, Counterexample] = field(default_factory=dict)

    @property
    def required(self) -> list[Outcome]:
        """The basics first."""
        scored = [outcome for outcome in self.outcomes.values() if not outcome.check.remark_in]
        order = {check: place for place, check in enumerate(self.basics)}
        return sorted(scored, key=lambda outcome: order.get(outcome.check.id, len(order)))

    @property
    def failed(self) -> list[Outcome]:
        return [outcome for outcome in self.required if not outcome.passed]


def examine(
    children: Children, rubric: Rubric, submission: Submission, form: str | None, purpose: Purpose
) -> Examination:
    exam = Examination(submission.problem, rubric.exercise.basics)
    if exam.problem:
        return exam
    with children.open(submission) as sandbox, np.errstate(all="ignore"):
        exam.isolation = sandbox.isolation
        try:
            learner = exam.learner = children.load(sandbox, submission, form)
        except Faulted as faulted:
            exam.problem = faulted.fault
        else:
            if purpose == "grade":  # first, before a solution that remembers things has anything to remember
                exam.fixed_probe = probe(rubric, learner, fresh=False)
            exam.convention = settle_convention(learner, rubric)
            _run_checks(exam, rubric, learner, sandbox, purpose)
            if exam.failed and not exam.problem and purpose == "grade":
                gather_feedback(exam, rubric, learner)
    exam.output = sandbox.output
    return exam


def _run_checks(
    exam: Examination, rubric: Rubric, learner: Learner, sandbox: Sandbox, purpose: Purpose
) -> None:
    for check in rubric.checks(learner.form):
        if not (check.gate or rubric.is_selected(check)) or (check.remark_in and purpose == "audit"):
            continue
        outcome = exam.outcomes[check.id] = run_check(learner, check, thorough=purpose == "grade")
        is_first = len(exam.outcomes) == 1  # in an exercise with no gate, a fault here stands for the rest
        if outcome.fault and not check.remark_in and (check.gate or is_first or sandbox.ended):
            exam.problem = exam.problem or outcome.fault
        if not outcome.passed and (sandbox.ended or purpose == "kill" or (check.gate and purpose == "grade")):
            return


def gather_feedback(exam: Examination, rubric: Rubric, learner: Learner) -> None:
    exercise = rubric.exercise
    exam.fresh_probe = probe(rubric, learner, fresh=True)
    with contextlib.suppress(Failure, Faulted):
        if exercise.counterexamples:
            exam.counterexamples = dict(exercise.counterexamples(learner.begin("counterexamples")))
        if exercise.localise:
            exam.localisation = exercise.localise(learner.begin("localisation"))
