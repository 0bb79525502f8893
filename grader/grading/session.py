"""A warm grader: submissions in, reports out."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Self, TypeVar

import numpy as np

from grader.errors import GraderFailure, UsageError
from grader.grading.children import Children
from grader.grading.diagnosis import Diagnoser, Diagnosis
from grader.grading.examination import Examination, Purpose, examine, gather_again
from grader.grading.judge import remarks, score_tiers
from grader.grading.learner import Learner
from grader.grading.report import Convention, Report
from grader.grading.rubric import Rubric
from grader.grading.submission import Submission, read_submission
from grader.grading.workbench import Workbench
from grader.isolation.launch import Launcher, start_launcher
from grader.options import Options
from grader.text import one_line

T = TypeVar("T")


class Session:
    def __init__(self, options: Options, launcher: Launcher | None = None) -> None:
        self.launcher = launcher or start_launcher(options.exercise)
        try:
            self.rubric = Rubric(options)
        except BaseException:
            self.launcher.close()
            raise
        self.children = Children(self.launcher, self.rubric)
        self.workbench = Workbench(self.children, self.rubric)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.workbench.close()
        self.launcher.close()

    def read(self, path: Path) -> Submission:
        config = self.rubric.config_path
        if config and not self.rubric.options.config and config.resolve().is_relative_to(path.resolve()):
            raise UsageError(f"{config} is part of the submission. To trust it, pass --config {config}.")
        return read_submission(path, self.rubric.exercise, self.rubric.config.limits)

    def examine(self, submission: Submission, form: str | None, purpose: Purpose) -> Examination:
        return self._with_one_retry(lambda: examine(self.children, self.rubric, submission, form, purpose))

    def grade(self, path: Path, *, handed_in: bool = False) -> Report:
        """The full record. A file that was `handed_in` is known to its author by name, not by this path."""
        rubric, submission = self.rubric, self.read(path)
        exam = self.examine(submission, rubric.form, "grade")
        learner = exam.learner
        form = learner.form if learner else None
        tiers, score = score_tiers(rubric, form, exam.outcomes, learner.location if learner else None)
        report = Report(
            exercise=rubric.exercise.title,
            passed=all(tier.passed for tier in tiers),
            score=score,
            seed=rubric.options.seed,
            source=submission.name,
            source_sha256=submission.sha256,
            form=form,
            convention=exam.convention,
            isolation=exam.isolation,
            feedback=rubric.config.feedback,
            config=one_line(rubric.config_path.name) if rubric.config_path else None,
            problem=exam.problem,
            tiers=tiers,
            lead_check=next((outcome.check.id for outcome in exam.failed), None),
            remarks=remarks(exam.outcomes.values()),
            experiment=learner.experiment if learner else None,
            output=exam.output,
            notes=list(submission.notes),
        )
        if learner and learner.ignored:
            report.notes.append(f"Graded the notebook up to a cell that fails. {learner.ignored}")
        if learner and exam.failed and not exam.problem:
            try:
                self._with_one_retry(lambda: self._add_feedback(report, submission, exam, learner))
            except GraderFailure:  # the grade stands without it
                report.notes.append("The grader could not run its diagnosis. The score is not affected.")
            if learner.location and report.counterexample:
                where = submission.name if handed_in else submission.path.as_posix()
                report.counterexample.code = (
                    _import_lines(submission, where, learner.name) + report.counterexample.code
                )
        return report

    def _with_one_retry(self, work: Callable[[], T]) -> T:
        """A fork server that has died is replaced, so the second try starts clean."""
        try:
            return work()
        except GraderFailure:
            self.workbench.close()
            return work()

    def _add_feedback(
        self, report: Report, submission: Submission, exam: Examination, learner: Learner
    ) -> None:
        found = Diagnosis()
        if exam.fixed_probe is not None and exam.fresh_probe is not None:
            with np.errstate(all="ignore"):
                diagnoser = Diagnoser(self.workbench, self.rubric, learner, exam.required)
                found = diagnoser.diagnose(exam.fixed_probe, exam.fresh_probe)
        if exam.failed[0].check.gate and not found.mistakes:
            return  # the gate's own message says it all
        if found.convention:  # a mistake in the maths hides the convention until it is named
            described = self.rubric.exercise.conventions[learner.form][found.convention]
            report.convention = report.convention or Convention(found.convention, described)
            if learner.convention != found.convention:
                learner.convention = found.convention
                gather_again(self.children, self.rubric, submission, exam, learner)
        report.diagnosis, report.behaviour = found.mistakes, _behaviour(exam)
        report.lead_check = found.lead_check or report.lead_check
        if not (found.mistakes and found.explains_probe):
            report.localisation = exam.localisation
        fitting = (
            each
            for name, each in exam.counterexamples.items()
            if name in found.examples or not found.mistakes
        )
        report.counterexample = next(fitting, None)


def _behaviour(exam: Examination) -> str:
    values = [] if exam.fixed_probe is None else [f"{value + 0:.3g}" for value in exam.fixed_probe.flat]
    failed = [outcome.check.id for outcome in exam.failed]
    return hashlib.sha256(" ".join(values + failed).encode()).hexdigest()[:12]


def _import_lines(submission: Submission, where: str, name: str) -> str:
    if submission.path.suffix.lower() == ".ipynb":
        return ""  # it is pasted into a new cell
    folder = Path(where).parent.as_posix()
    neighbours = f", sys; sys.path.insert(0, {folder!r})" if submission.folder and folder != "." else ""
    return f"import runpy{neighbours}\n{name} = runpy.run_path({where!r})[{name!r}]\n"
