import contextlib
import os
from argparse import Namespace
from pathlib import Path

from grader.commands import options_from
from grader.errors import UsageError
from grader.grading.report import MAX_SCORE, Report
from grader.grading.session import Session
from grader.options import in_ci
from grader.reports import github, html, terminal
from grader.reports.files import FORMATS, write_atomically


def run(arguments: Namespace) -> int:
    if arguments.min_score is not None and not 0 <= arguments.min_score <= MAX_SCORE:
        raise UsageError(f"--min-score must be from 0 to {MAX_SCORE}")
    with Session(options_from(arguments, must_confine=in_ci()), arguments.launcher) as session:
        if arguments.html:
            html.template("report")  # compiled while torch is still loading
        report = session.grade(arguments.path).for_learner()
    in_actions = os.environ.get("GITHUB_ACTIONS") == "true"
    with github.commands_suspended() if in_actions else contextlib.nullcontext():
        publish(report, arguments)
    if in_actions:
        _publish_to_github(report, arguments.path)
    return int(not (report.passed if arguments.min_score is None else report.score >= arguments.min_score))


def publish(report: Report, arguments: Namespace) -> None:
    for name, render in FORMATS.items():
        if path := getattr(arguments, name, None):
            write_atomically(path, render(report))
    console = terminal.new_console()
    terminal.show(report, console)
    if arguments.html:
        console.print(f"Wrote {arguments.html}", style="dim")


def _publish_to_github(report: Report, path: Path) -> None:
    folder = (path if path.is_dir() else path.parent).resolve()
    repositories = (parent for parent in (folder, *folder.parents) if (parent / ".git").exists())
    root = next(repositories, Path(os.environ.get("GITHUB_WORKSPACE", "")).resolve())
    for line in github.annotations(
        report, folder.relative_to(root) if folder.is_relative_to(root) else folder
    ):
        print(line)
    if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
        with Path(summary).open("a", encoding="utf-8") as file:
            file.write(github.summary(report))
