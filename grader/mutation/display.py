"""Audits in a terminal."""

from collections import Counter
from typing import Any

from rich.console import Console
from rich.table import Table
from rich.text import Text

from grader.mutation.generated import EQUIVALENTS, Equivalent, Generated
from grader.mutation.record import Audit, MutantRun

_COLOURS = {"killed": "green", "survived": "bold red", "invalid": "bold red"}


def show_audit(audit: Audit, console: Console, detail: bool) -> None:
    forms = list(dict.fromkeys(run.form for mutant in audit.mutants for run in mutant.runs if run.form))
    table = Table(box=None, pad_edge=False)
    table.add_column("mutant", no_wrap=True)
    for heading in (*forms, "outcome"):
        table.add_column(heading, overflow="fold")
    for mutant in audit.mutants:
        runs = {run.form: run for run in mutant.runs}
        cells = [_tiers(runs[form], audit.tiers) if form in runs else "" for form in forms]
        label = next(run.label for run in mutant.runs if run.outcome == mutant.outcome)
        table.add_row(Text(mutant.id), *cells, Text(label, _COLOURS.get(mutant.outcome, "yellow")))
    console.print(table)
    for mutant in audit.mutants if detail else ():
        for run in mutant.runs:
            failed = "; ".join(f"{tier} {', '.join(checks)}" for tier, checks in run.failed_checks.items())
            console.print(Text.assemble((f"{mutant.id} ({run.form}): ", "bold"), failed or run.label))

    hanging = ", ".join(f"{mutant} ({check})" for mutant, check in audit.sole_killers.items())
    console.print(f"\nMutants that hang on one check: {hanging or 'none'}.\n", style="dim")
    for line in audit.findings:
        console.print(line)
    for line in audit.problems:
        console.print(line, style="red")
    for mutant in audit.mutants:
        if mutant.suggestion:
            console.print(
                f"\n{mutant.id} survived. What the search found:",
                style="bold red",
            )
            console.print(mutant.suggestion, soft_wrap=True)
    right, starters = (sum(each.as_expected for each in group) for group in (audit.solutions, audit.starters))
    console.print(
        f"\n{audit.verdict}. Mutants: {_counted(audit.counts)}. Seed {audit.seed}.\n"
        f"Right solutions: {right} of {len(audit.solutions)} pass. "
        f"Starters: {starters} of {len(audit.starters)} fail.",
        style="bold green" if audit.passed else "bold red",
    )


def _tiers(run: MutantRun, tiers: list[str]) -> str:
    if run.outcome != "killed":
        return run.outcome.replace("_", " ")
    return " ".join(tier if tier in run.failed_checks else "·".ljust(len(tier)) for tier in tiers)


def _counted(counts: Counter[Any]) -> str:
    return ", ".join(f"{count} {outcome.replace('_', ' ')}" for outcome, count in counts.most_common())


def show_generated(outcomes: dict[Generated, str], equivalents: list[Equivalent], console: Console) -> bool:
    """Returns whether every survivor is recorded as equivalent."""
    survivors = [mutant for mutant, outcome in outcomes.items() if outcome == "survived"]
    groups = [
        (f"Equivalent: {entry.reason}", list(filter(entry.covers, survivors)), "dim") for entry in equivalents
    ]
    unexplained = [mutant for mutant in survivors if not any(entry.covers(mutant) for entry in equivalents)]
    groups.append((f"Survived. Add a check, or record the reason in {EQUIVALENTS}.", unexplained, "red"))
    for heading, mutants, style in groups:
        if mutants:
            console.print(f"\n{heading}", style="bold")
        for mutant in mutants:
            console.print(
                "\n  ".join([f"{mutant.solution.name}, {mutant.operator}", *mutant.diff]),
                style=style,
                soft_wrap=True,
            )
    console.print()
    for solution in dict.fromkeys(mutant.solution for mutant in outcomes):
        counts = Counter(
            "equivalent" if outcome == "survived" and mutant not in unexplained else outcome
            for mutant, outcome in outcomes.items()
            if mutant.solution == solution
        )
        console.print(f"{solution.name}: {counts.total()} mutants: {_counted(counts)}")
    return not unexplained
