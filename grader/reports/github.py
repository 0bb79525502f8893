"""GitHub Actions: annotations and the step summary."""

import contextlib
import html
import re
import secrets
from collections.abc import Iterator
from pathlib import Path

from grader.grading.report import CheckResult, Report

_MOST_ANNOTATIONS = 10  # GitHub shows no more errors than this for a step


@contextlib.contextmanager
def commands_suspended() -> Iterator[None]:
    """Whatever is printed inside cannot be taken for a workflow command."""
    token = secrets.token_hex(16)
    print(f"::stop-commands::{token}", flush=True)
    try:
        yield
    finally:
        print(f"::{token}::", flush=True)


def annotations(report: Report, folder: Path) -> list[str]:
    """`folder` holds the submission, and is relative to the learner's repository."""
    failures = _worth_showing(report)
    entries = [(f"Rule not met: {check.title}", report.explain(check), check.location) for check in failures]
    if report.problem and not failures:
        entries = [(report.verdict, report.problem.message, report.problem.location)]
    lines = []
    for title, message, location in entries[:_MOST_ANNOTATIONS]:
        file = (folder / (location.file if location else report.source)).as_posix()
        line = location.line if location and not location.cell else 1
        lines.append(f"::error file={_property(file)},line={line},title={_property(title)}::{_data(message)}")
    return lines


def _worth_showing(report: Report) -> list[CheckResult]:
    """Once the cause has a name, its other symptoms would only mislead."""
    failures = sorted(report.failures, key=lambda check: check is not report.lead)
    return failures[:1] if report.diagnosis else failures


def _data(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")


def _inert(text: object) -> str:
    """Markdown that shows exactly this text, on one line."""
    escaped = re.sub(r"[\\`*\[\]()|~!#$:@]|\b_|_\b|(?<=www)\.", r"\\\g<0>", " ".join(str(text).split()))
    return html.escape(escaped, quote=False)


def summary(report: Report) -> str:
    lines = [f"## {report.exercise}: {report.verdict}, {report.score:g} / {report.max_score}", ""]
    lines += ["| Tier | Result | Points |", "|---|---|--:|"]
    lines += [
        f"| {tier.id} {tier.name} | {tier.tally} | {tier.score:g} / {tier.max_score:g} |"
        for tier in report.tiers
    ]
    items = [*filter(None, [report.problem]), *report.diagnosis]
    lines += ["", *(f"- **Fix:** {_inert(item)}" for item in items)]
    lines += [
        f"- Rule not met: **{_inert(check.title)}** {_inert(check.details)}"
        for check in _worth_showing(report)
    ]
    lines += [f"- Remark: {_inert(remark.message)} {_inert(remark.why)}" for remark in report.remarks]
    return "\n".join([*lines, "", f"Graded {_inert(report.source)} with seed {report.seed}.", ""])
