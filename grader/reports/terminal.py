"""The report in a terminal. Everything is printed as plain Text, so none of it is read as markup."""

import math
import os
import re
import textwrap
from collections.abc import Iterator

from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from grader.grading.report import Experiment, Report

MARKS = {
    "passed": ("✓", "green"),
    "failed": ("✗", "red"),
    "not_run": ("·", "yellow"),
    "skipped": ("·", "dim"),
}
_BLOCKS = " ▁▂▃▄▅▆▇█"
_CURVE_ROWS, _CURVE_COLUMNS = 2, 50
_PRINTED_LINES = 4
_REMARKS_EXPLAINED = 3


def new_console(stderr: bool = False) -> Console:
    colours = None if os.environ.get("NO_COLOR") else "auto"
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False, color_system=colours)  # type: ignore[arg-type]


def show(report: Report, console: Console) -> None:
    with console:  # one write, so that a watched report does not flicker
        colour = "green" if report.passed else "red" if report.problem or report.failures else "yellow"
        form = f" ({report.form})" if report.form else ""
        verdict = Text(f"{report.verdict}, {report.score:g} / {report.max_score}", f"bold {colour}")
        console.print(Text.assemble((f"{report.exercise}: ", "bold"), report.source, form, "  ", verdict))
        if report.form:
            console.print(_tiers(report, console.width))
        for part in _what_to_fix(report):
            console.print(part)
        if example := report.counterexample:
            console.print(
                Text(f"\nRun this. It gives {example.actual} and should print {example.expected}:", "bold")
            )
            console.print(Text(_folded(example.code, console.width), "cyan"), soft_wrap=True)
        for part in _the_rest(report, console.width):
            console.print(part)


def _tiers(report: Report, width: int) -> Table:
    table = Table.grid(padding=(0, 1))
    for justify in ("left", "left", "right", "left"):
        table.add_column(justify=justify, overflow="fold")
    for tier in report.tiers:
        mark, colour = MARKS[tier.status]
        tally = Text(f" {tier.tally}" if width >= 60 else "", "dim")
        table.add_row(
            Text(f" {mark} {tier.id}", colour), tier.name, f"{tier.score:g} / {tier.max_score:g}", tally
        )
    return table


def _what_to_fix(report: Report) -> Iterator[RenderableType]:
    if problem := report.problem:
        yield Text.assemble(
            "\n", (f"{problem.location}: " if problem.location else "", "bold"), problem.message
        )
        if problem.location and problem.location.code:
            yield Text(f"  │ {problem.location.code}", "cyan")
    for index, mistake in enumerate(report.diagnosis):
        label = "Possibly" if mistake.tied_with else "Also" if index else "Fix this first"
        tie = f"; tied with {', '.join(mistake.tied_with)}" if mistake.tied_with else ""
        heading = Text.assemble(
            (f"{label}: ", "bold red"), (mistake.title, "bold"), (f" [{mistake.id}{tie}]", "dim")
        )
        yield heading if index else Text.assemble("\n", heading, "\n", mistake.hint)
    if (lead := report.lead) and not (problem and lead.message.startswith(problem.message)):
        where = f" ({lead.location})" if lead.location else ""
        yield Text.assemble(
            ("Rule not met: " if report.diagnosis else "\nRule not met: ", "bold"), lead.title, (where, "dim")
        )
        lines = [lead.message, "" if report.diagnosis else lead.hint]
        if evidence := lead.evidence:
            lines += [evidence.given, f"expected {evidence.expected}, got {evidence.actual}"]
        yield Padding(Text("\n".join(filter(None, lines))), (0, 0, 0, 2), expand=False)
    if report.unexplained:
        yield Text(f"\n{report.unexplained}")


def _the_rest(report: Report, width: int) -> Iterator[RenderableType]:
    if report.experiment and len(report.experiment.losses) > 1:
        yield _loss_curve(report.experiment, min(width - 10, _CURVE_COLUMNS))
    if report.convention:
        yield Text.assemble(("Convention: ", "bold"), str(report.convention))
    if report.remarks:
        yield Text("\nRemarks (no points lost)", "bold")
        for remark in report.remarks:
            why = f" {remark.why}" if len(report.remarks) <= _REMARKS_EXPLAINED else ""
            yield Text.assemble(f" - {remark.message}", (why, "dim"))
    if printed := report.output.splitlines():
        yield Text(
            "\nYour code printed" + (", to begin with:" if len(printed) > _PRINTED_LINES else ":"), "bold"
        )
        for line in printed[:_PRINTED_LINES]:
            yield Text(f"  │ {line}"[: max(width - 1, 10)])
    yield from map(Text, report.notes)
    if report.form:
        yield Text(
            f"{report.score:g} / {report.max_score} · {report.footer}", "dim"
        )  # the top may have scrolled


def _loss_curve(run: Experiment, columns: int) -> Text:
    logs = [math.log10(max(loss, 1e-12)) for loss in run.losses]
    low, high = min(*logs, math.log10(run.gate)), max(logs)
    stride = math.ceil(run.steps / max(columns, 1))
    heights = [
        1 + round((max(logs[start : start + stride]) - low) / (high - low) * (8 * _CURVE_ROWS - 1))
        for start in range(0, len(logs) - 1, stride)
    ]
    text = Text.assemble(("\nLoss, log scale. ", "bold"), f"{run.outcome}.")
    for row in reversed(range(_CURVE_ROWS)):
        label = {0: f"{10**low:.2g}", _CURVE_ROWS - 1: f"{10**high:.2g}"}.get(row, "")
        bars = "".join(_BLOCKS[min(max(height - 8 * row, 0), 8)] for height in heights).rstrip()
        text.append(f"\n{label:>8} ", "dim").append(bars, "blue")
    return text


def _folded(code: str, width: int) -> str:
    """Break long lines so that the code still runs when pasted."""
    protected = re.sub(r"'[^'\n]*'|\"[^\"\n]*\"", lambda string: string[0].replace(" ", "\0"), code)
    wrapper = textwrap.TextWrapper(max(width - 2, 10), subsequent_indent="    ")
    wrapper.break_long_words = wrapper.break_on_hyphens = False
    return "\n".join(" \\\n".join(wrapper.wrap(line)) for line in protected.split("\n")).replace("\0", " ")
