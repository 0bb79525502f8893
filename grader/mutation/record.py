"""What an audit found."""

from collections import Counter
from typing import Literal

from msgspec import Struct

from grader.grading.report import SCHEMA_VERSION

Verdict = Literal["invalid", "survived", "timed_out", "crashed", "killed", "convention"]
WORST_FIRST: tuple[Verdict, ...] = ("invalid", "survived", "timed_out", "crashed", "killed", "convention")


class MutantRun(Struct):
    form: str | None
    outcome: Verdict
    failed_checks: dict[str, list[str]] = {}  # by tier
    crash_only: bool = False  # it gave no wrong answer, but raised on legal input
    error: float | None = None  # its largest error, as a multiple of the tolerance
    message: str = ""

    @property
    def label(self) -> str:
        if self.outcome == "killed" and self.crash_only:
            return "killed (crash only)"
        return "accepted convention" if self.outcome == "convention" else self.outcome.replace("_", " ")


class MutantResult(Struct):
    id: str
    title: str
    outcome: Verdict
    killed_by: list[str]
    runs: list[MutantRun]
    suggestion: str | None = None


class Control(Struct):
    """A right solution, which must pass, or a starter, which must fail."""

    id: str
    as_expected: bool
    error: float = 0.0
    message: str = ""


class Audit(Struct, kw_only=True):
    schema_version: int = SCHEMA_VERSION
    exercise: str
    passed: bool
    seed: int
    tiers: list[str]
    mutants: list[MutantResult]
    solutions: list[Control]
    starters: list[Control]
    idle_checks: list[str]  # they kill nothing
    sole_killers: dict[str, str]  # mutants that hang on one check, with that check

    @property
    def verdict(self) -> str:
        return "The audit passed" if self.passed else "The audit failed"

    @property
    def counts(self) -> Counter[Verdict]:
        return Counter(mutant.outcome for mutant in self.mutants)

    @property
    def problems(self) -> list[str]:
        runs = [(mutant.id, run) for mutant in self.mutants for run in mutant.runs]
        lines = [f"{name}: {run.label}. {run.message}" for name, run in runs if run.message]
        lines += [
            f"Right solution {each.id} is rejected. {each.message}"
            for each in self.solutions
            if not each.as_expected
        ]
        lines += [f"Starter {each.id} passes." for each in self.starters if not each.as_expected]
        return list(dict.fromkeys(lines))

    @property
    def findings(self) -> list[str]:
        lines = []
        right = [(each.error, each.id) for each in self.solutions]
        wrong = [(run.error, mutant.id) for mutant in self.mutants for run in mutant.runs if run.error]
        if right and wrong:
            lines.append(
                "Margin, as multiples of the tolerance: the worst right solution errs by {:.2g} ({}), "
                "and the nearest wrong one by {:.3g} ({}).".format(*max(right), *min(wrong))
            )
        return [*lines, f"Checks that kill nothing: {', '.join(self.idle_checks) or 'none'}."]
