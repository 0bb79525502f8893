"""Run checks against a learner, and turn the outcomes into tier results."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from grader.grading.exercise import Check
from grader.grading.learner import Failure, Learner, Mismatch
from grader.grading.report import CheckResult, Convention, Remark, TierResult
from grader.grading.rubric import Rubric
from grader.isolation.messages import Fault, Location
from grader.isolation.sandbox import Faulted


@dataclass(frozen=True, eq=False)
class Outcome:
    check: Check
    failure: Failure | None  # the first
    fault: Fault | None  # set when the code gave no answer, as opposed to a wrong one
    worst_error: float
    comparisons: list[Mismatch | None]
    ending: str  # how the check was cut short, if it was

    @property
    def passed(self) -> bool:
        return self.failure is None


def run_check(learner: Learner, check: Check, thorough: bool = False) -> Outcome:
    learner.begin(check.id, thorough=thorough)
    failure, fault, ending = None, None, ""
    try:
        with np.errstate(all="ignore"):
            check.run(learner)
    except Failure as unmet:
        failure, ending = Failure(unmet.message, unmet.evidence), unmet.message
    except Faulted as faulted:
        fault = faulted.fault
        failure = Failure(f"{fault.message} (This was {learner.case}.)" if learner.case else fault.message)
        # Which exception is raised depends on how the code is written, not on the mistake.
        ending = f"exception {learner.case}" if fault.kind == "exception" else failure.message
    first = next((mismatch.failure for mismatch in learner.comparisons if mismatch), failure)
    return Outcome(check, first, fault, learner.worst_error, learner.comparisons, ending)


def settle_convention(learner: Learner, rubric: Rubric) -> Convention | None:
    """Fix the one convention that the whole run is held to. Returns the one seen, if any matched."""
    exercise, accepted = rubric.exercise, rubric.conventions(learner.form)
    learner.convention = accepted[0]
    if learner.form not in exercise.conventions or not exercise.nearest_convention:
        return None
    try:
        with np.errstate(all="ignore"):
            name, matches = exercise.nearest_convention(learner.begin("convention"))
    except (Failure, Faulted):
        return None  # the checks meet the same fault, and report it
    if name in accepted:
        learner.convention = name
    return Convention(name, exercise.conventions[learner.form][name], name in accepted) if matches else None


def score_tiers(
    rubric: Rubric, form: str | None, outcomes: dict[str, Outcome], definition: Location | None
) -> tuple[list[TierResult], float]:
    """A tier's points are shared equally among its checks."""
    checks = [check for check in rubric.checks(form) if not check.remark_in]
    opened = bool(outcomes) and all(outcome.passed for outcome in outcomes.values() if outcome.check.gate)
    tiers, total = [], 0.0
    for tier in rubric.exercise.tiers:
        own = [check for check in checks if check.tier == tier]
        results = [_result(rubric, check, outcomes.get(check.id), definition) for check in own]
        earned = [
            result.status == "passed" for check, result in zip(own, results, strict=True) if not check.gate
        ]
        points = rubric.points[tier.id]
        score = points * opened * (sum(earned) / len(earned) if earned else 1)
        passed = opened and all(result.status == "passed" for result in results)
        tiers.append(
            TierResult(
                tier.id,
                tier.name,
                passed,
                round(points, 2) if passed else _rounded_down(score),
                round(points, 2),
                results,
            )
        )
        total += score
    return tiers, _rounded_down(total)


def remarks(outcomes: Iterable[Outcome]) -> list[Remark]:
    return [
        Remark(outcome.check.id, outcome.failure.message, outcome.check.hint)
        for outcome in outcomes
        if outcome.check.remark_in and outcome.failure
    ]


def _result(
    rubric: Rubric, check: Check, outcome: Outcome | None, definition: Location | None
) -> CheckResult:
    if outcome is None and not rubric.is_selected(check):
        return CheckResult(check.id, check.title, "skipped", "This tier was not asked for.")
    if outcome is None:
        return CheckResult(check.id, check.title, "not_run", "Could not run, because of an earlier problem.")
    if outcome.failure is None:
        return CheckResult(check.id, check.title, "passed")
    location = (outcome.fault and outcome.fault.location) or definition
    hint = "" if outcome.fault and check.gate else check.hint
    return CheckResult(
        check.id, check.title, "failed", outcome.failure.message, hint, location, outcome.failure.evidence
    )


def _rounded_down(points: float) -> float:
    """So that a near miss never shows as full marks."""
    return math.floor(points * 100 + 1e-6) / 100
