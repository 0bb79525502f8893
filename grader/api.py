"""The Python interface."""

import html
import os
from pathlib import Path

from msgspec.structs import asdict

from grader.grading import report as record
from grader.grading.session import Session
from grader.options import DEFAULT_EXERCISE, Options, in_ci, new_seed
from grader.reports.files import as_json
from grader.reports.html import report_page

PathLike = str | os.PathLike[str]


class Report(record.Report):
    """The result record, with the same fields as the JSON. A notebook displays it as a page."""

    def to_json(self) -> str:
        return as_json(self)

    def to_html(self) -> str:
        return report_page(self)

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles out of the notebook.
        page = html.escape(self.to_html())
        style = "width:100%;height:48rem;border:0"
        return f'<iframe sandbox srcdoc="{page}" title="Report" style="{style}"></iframe>'

    def __repr__(self) -> str:
        return f"<Report on {self.source}: {self.verdict}, {self.score:g} / {self.max_score}>"


def grade(
    path: PathLike,
    *,
    seed: int | None = None,
    form: str | None = None,
    config: PathLike | None = None,
    checks: PathLike | None = None,
    exercise: PathLike | None = None,
    allow_unconfined: bool = False,
) -> Report:
    """Grade a file, notebook or folder. The keywords mean what the options of `grader grade` mean.

    A wrong submission gives a report. UsageError and GraderFailure are raised when there is no grade.
    """
    options = Options(
        exercise=Path(exercise or DEFAULT_EXERCISE),
        config=Path(config) if config else None,
        checks=Path(checks) if checks else None,
        form=form,
        seed=new_seed() if seed is None else seed,
        must_confine=in_ci() and not allow_unconfined,
    )
    with Session(options) as session:
        return Report(**asdict(session.grade(Path(path)).for_learner()))
