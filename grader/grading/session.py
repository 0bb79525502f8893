"""A warm grader: submissions in, reports out."""

from collections.abc import Callable
from pathlib import Path
from typing import Self, TypeVar

from grader.errors import GraderFailure, UsageError
from grader.grading.children import Children
from grader.grading.examination import Examination, Purpose, examine
from grader.grading.feedback import Tutor
from grader.grading.judge import remarks, score_tiers
from grader.grading.report import Report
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
            where = submission.name if handed_in else submission.path.as_posix()
            tutor = Tutor(self.children, rubric, self.workbench)
            try:
                self._with_one_retry(lambda: tutor.add_feedback(report, submission, exam, learner, where))
            except Exception as error:  # the grade stands without it
                report.notes.append(f"Diagnosis failed ({type(error).__name__}); the score stands.")
        return report

    def _with_one_retry(self, work: Callable[[], T]) -> T:
        """A fork server that has died is replaced, so the second try starts clean."""
        try:
            return work()
        except GraderFailure:
            self.workbench.close()
            return work()
