"""Send every mutant, right solution and starter down the same path as a learner's file."""

import math
from pathlib import Path

from grader.errors import UsageError
from grader.grading.catalogue import Mutant
from grader.grading.examination import Examination
from grader.grading.judge import run_check
from grader.grading.pool import map_on_all_cores
from grader.grading.rubric import Rubric
from grader.grading.session import Session
from grader.grading.workbench import Candidate
from grader.mutation.record import WORST_FIRST, Audit, Control, MutantResult, MutantRun
from grader.mutation.survivors import suggest_check

Item = tuple[str, str]  # its kind, and its id or path


def audit(session: Session) -> Audit:
    rubric = session.rubric
    if not rubric.catalogue:
        raise UsageError("there are no mutants to audit. Write one with `grader mutants new NAME`.")
    items = [
        (kind, str(path))
        for kind in ("solutions", "starters")
        for path in sorted(rubric.folder.glob(f"{kind}/*.py"))
    ]
    items += [("reference", form) for form in rubric.exercise.forms]
    items += [("mutant", mutant.id) for mutant in rubric.catalogue]
    done = dict(map_on_all_cores(session, _audit_one, items))
    results = [(item[0], done[item]) for item in items]
    mutants = [result for _, result in results if isinstance(result, MutantResult)]
    controls = [(kind, result) for kind, result in results if isinstance(result, Control)]

    killers = {
        mutant.id: {check for run in mutant.runs for checks in run.failed_checks.values() for check in checks}
        for mutant in mutants
        if mutant.outcome == "killed"
    }
    scored = [
        check.id for form in rubric.exercise.forms for check in rubric.checks(form) if not check.remark_in
    ]
    useful = set().union(*killers.values())
    return Audit(
        exercise=rubric.exercise.title,
        passed=all(control.as_expected for _, control in controls)
        and not any(mutant.outcome in ("survived", "invalid") for mutant in mutants),
        seed=rubric.options.seed,
        tiers=[tier.id for tier in rubric.exercise.tiers],
        mutants=mutants,
        solutions=[control for kind, control in controls if kind != "starters"],
        starters=[control for kind, control in controls if kind == "starters"],
        idle_checks=[check for check in dict.fromkeys(scored) if check not in useful],
        sole_killers={mutant: min(checks) for mutant, checks in killers.items() if len(checks) == 1},
    )


def _audit_one(session: Session, item: Item) -> MutantResult | Control | None:
    kind, name = item
    if kind == "mutant":
        return _audit_mutant(
            session, next(mutant for mutant in session.rubric.catalogue if mutant.id == name)
        )
    if kind == "reference":
        return _audit_reference(session, name)
    path = Path(name)
    if kind == "starters":
        exam = session.examine(session.read(path), None, "kill")
        return Control(path.stem, bool(exam.problem or exam.failed))
    exam = session.examine(session.read(path), None, "audit")
    required = session.rubric.config.require
    if (exam.convention and not exam.convention.accepted) or any(
        each.check.id in required for each in exam.failed
    ):
        return None  # right in general, but ruled out by this course
    return _as_right_solution(path.stem, exam)


def _audit_reference(session: Session, form: str) -> Control:
    rubric = session.rubric
    outcomes = session.workbench.run(
        Candidate(form, rubric.conventions(form)[0]),
        lambda learner: {check.id: run_check(learner, check) for check in rubric.checks(form)},
    )
    if outcomes is None:
        return Control(f"reference ({form})", False, message="It does not load.")
    return _as_right_solution(f"reference ({form})", Examination(outcomes=outcomes))


def _as_right_solution(name: str, exam: Examination) -> Control:
    failures = [f"{each.check.id}: {each.failure}" for each in exam.failed]
    error = max((each.worst_error for each in exam.required if each.passed), default=0)
    return Control(name, not (exam.problem or failures), error, str(exam.problem or "".join(failures[:1])))


def _audit_mutant(session: Session, mutant: Mutant) -> MutantResult:
    overrides = session.workbench.overrides.get(mutant) if mutant.submission.is_steps else None
    forms: list[str | None] = [*overrides.forms] if overrides else [None]
    runs = [_judge(session.rubric, session.examine(mutant.submission, form, "audit")) for form in forms]
    outcome = min((run.outcome for run in runs), key=WORST_FIRST.index)
    tiers = sorted({tier for run in runs if run.outcome == "killed" for tier in run.failed_checks})
    checks = [
        suggest_check(session, mutant, run.form) for run in runs if run.form and run.outcome == "survived"
    ]
    return MutantResult(mutant.id, mutant.title, outcome, tiers, runs, "\n\n".join(checks) or None)


def _judge(rubric: Rubric, exam: Examination) -> MutantRun:
    if exam.learner is None:
        return MutantRun(None, "invalid", message=str(exam.problem))
    form = exam.learner.form
    if exam.problem and exam.problem.kind != "rejected":
        # It fell over at once, or never finished, which proves nothing about the checks.
        crashed = not exam.problem.timed_out
        return MutantRun(
            form, "crashed" if crashed else "timed_out", crash_only=crashed, message=str(exam.problem)
        )
    if not exam.failed:
        accepted = exam.convention and exam.convention.id != rubric.conventions(form)[0]
        return MutantRun(form, "convention" if accepted else "survived")
    failed_checks: dict[str, list[str]] = {}
    for each in exam.failed:
        failed_checks.setdefault(each.check.tier.id, []).append(each.check.id)
    crash_only = all(each.fault and each.fault.kind != "rejected" for each in exam.failed)
    error = max(each.worst_error for each in exam.failed)
    return MutantRun(form, "killed", failed_checks, crash_only, error if 1 < error < math.inf else None)
