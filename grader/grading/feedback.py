"""Add to a failing report what helps the learner: names, a place to look, and an example. Never points."""

import contextlib
import hashlib
import os
import re
from pathlib import Path

import numpy as np

from grader.grading.children import Children
from grader.grading.diagnosis import Diagnoser, Diagnosis
from grader.grading.examination import Examination, gather_feedback
from grader.grading.learner import Learner
from grader.grading.report import Convention, Counterexample, Report
from grader.grading.rubric import Rubric
from grader.grading.submission import Submission
from grader.grading.workbench import Workbench
from grader.isolation.sandbox import Faulted


class Tutor:
    def __init__(self, children: Children, rubric: Rubric, workbench: Workbench) -> None:
        self._children, self._rubric, self._workbench = children, rubric, workbench

    @np.errstate(all="ignore")
    def add_feedback(
        self, report: Report, submission: Submission, exam: Examination, learner: Learner, where: str
    ) -> None:
        """`where` is the path by which the learner knows the file."""
        found = Diagnosis()
        if exam.fixed_probe is not None and exam.fresh_probe is not None:
            diagnoser = Diagnoser(self._workbench, self._rubric, learner, exam.required)
            found = diagnoser.diagnose(exam.fixed_probe, exam.fresh_probe)
        if exam.failed[0].check.gate and not found.mistakes:
            return  # the gate's own message says it all
        if found.convention:  # a mistake in the maths hides the convention until it is named
            described = self._rubric.exercise.conventions[learner.form][found.convention]
            report.convention = report.convention or Convention(found.convention, described)
            if found.convention != learner.convention:
                self._gather_again(submission, exam, learner.form, found.convention)

        report.diagnosis, report.behaviour = found.mistakes, _behaviour(exam)
        report.lead_check = found.lead_check or report.lead_check
        if not (found.mistakes and found.explains_probe):
            report.localisation = exam.localisation
        for name, example in exam.counterexamples.items():
            if name in found.examples or not found.mistakes:
                code = _import_lines(submission, Path(where), learner.name) + example.code
                report.counterexample = Counterexample(code, example.expected, example.actual)
                break

    def _gather_again(self, submission: Submission, exam: Examination, form: str, convention: str) -> None:
        with self._children.open(submission) as sandbox, contextlib.suppress(Faulted):
            learner = self._children.load(sandbox, submission, form)
            learner.convention = convention
            gather_feedback(exam, self._rubric, learner)


def _behaviour(exam: Examination) -> str:
    values = [] if exam.fixed_probe is None else [f"{value + 0:.3g}" for value in exam.fixed_probe.flat]
    failed = [outcome.check.id for outcome in exam.failed]
    return hashlib.sha256(" ".join(values + failed).encode()).hexdigest()[:12]


def _import_lines(submission: Submission, where: Path, name: str) -> str:
    """Load the learner's file as the child did, with no more ceremony than its own imports need."""
    if submission.path.suffix.lower() == ".ipynb":
        return "# In a new cell:\n"
    code, searched, module = submission.code or b"", [], ""
    if folder := submission.folder:
        searched = list(where.parents)[: len(submission.path.relative_to(folder).parts)]
        by_name = re.escape(os.fsencode(searched[-1].name))
        if searched[-1].name and re.search(rb"\b(from\s+\.|(from|import)\s+%b\b)" % by_name, code):
            searched.append(searched[-1].parent)  # the folder is itself a package
        if re.search(rb"\bfrom\s+\.", code):
            module = f", run_name={'.'.join(where.relative_to(searched[-1]).with_suffix('').parts)!r}"
    folders = [each.as_posix() for each in searched if each != Path()]
    neighbours = f", sys; sys.path[:0] = {folders!r}" if folders else ""
    return f"import runpy{neighbours}\n{name} = runpy.run_path({where.as_posix()!r}{module})[{name!r}]\n"
