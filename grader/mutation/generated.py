"""Judge every generated mutant of the plain right solutions."""

import difflib
import tomllib
from dataclasses import dataclass
from pathlib import Path

import msgspec

from grader.errors import UsageError
from grader.grading.pool import map_on_all_cores
from grader.grading.rubric import Rubric
from grader.grading.session import Session
from grader.grading.submission import Submission

EQUIVALENTS = "solutions/equivalent.toml"


@dataclass(frozen=True)
class Generated:
    solution: Path
    operator: str
    code: str

    @property
    def diff(self) -> list[str]:
        lines = difflib.unified_diff(
            self.solution.read_text("utf-8").splitlines(), self.code.splitlines(), n=0
        )
        return [f"{line[0]} {line[1:].strip()}" for line in list(lines)[2:] if line[0] != "@"]


class Equivalent(msgspec.Struct, forbid_unknown_fields=True):
    """Covers the mutants of one solution that have one of these changed lines, or all from an operator."""

    solution: str
    reason: str
    lines: list[str] = []
    operator: str | None = None

    def covers(self, mutant: Generated) -> bool:
        listed = mutant.operator == self.operator or mutant.diff[-1][2:] in self.lines
        return listed and mutant.solution.name == self.solution


def read_equivalents(rubric: Rubric) -> list[Equivalent]:
    path = rubric.folder / EQUIVALENTS
    try:
        entries = tomllib.loads(path.read_text("utf-8-sig")).get("equivalent", []) if path.exists() else []
        return msgspec.convert(entries, list[Equivalent])
    except ValueError as error:
        raise UsageError(f"{path}: {error}") from None


def judge_generated(session: Session) -> dict[Generated, str]:
    """Each mutant, and whether it was killed, crashed, timed out or survived."""
    from grader.mutation.operators import edits  # LibCST is slow to import, and the workers do not need it

    folder = session.rubric.folder
    solutions = sorted(folder.glob("solutions/plain*.py"))
    if not solutions:
        raise UsageError(f"{folder} has no solutions/plain*.py to generate mutants from")
    originals = [Generated(path, "", path.read_text("utf-8")) for path in solutions]
    mutants = [
        Generated(each.solution, edit.operator, edit.code) for each in originals for edit in edits(each.code)
    ]
    outcomes = dict(map_on_all_cores(session, _judge, originals + mutants))
    for original in originals:
        if outcomes[original] != "survived":
            raise UsageError(
                f"{original.solution.name} fails a check unchanged, so no kill would mean anything"
            )
    return {mutant: outcomes[mutant] for mutant in mutants}


def _judge(session: Session, mutant: Generated) -> str:
    """Remarks count as checks here, since the plain solutions earn none."""
    exam = session.examine(Submission(mutant.solution, code=mutant.code.encode()), None, "kill")
    if exam.problem and exam.problem.kind != "rejected":
        return "timed_out" if exam.problem.timed_out else "crashed"
    return (
        "survived" if not exam.problem and all(each.passed for each in exam.outcomes.values()) else "killed"
    )
