"""Grade a class on every core, saving each result as it arrives."""

import contextlib
import hashlib
import re
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Literal

import msgspec

from grader.course.archives import LARGEST_FILE
from grader.course.collect import Entry
from grader.errors import GraderFailure, UsageError
from grader.grading.pool import map_on_all_cores
from grader.grading.report import SCHEMA_VERSION, Report
from grader.grading.rubric import Rubric
from grader.grading.session import Session
from grader.grading.submission import MAX_FILES, files_in
from grader.options import PACKAGE
from grader.reports.files import FORMATS, as_json, write_atomically
from grader.text import one_line

_JOURNAL, _MANIFEST = "results.jsonl", "batch.json"
_FEEDBACK_FORMATS = ("json", "html")


class Row(msgspec.Struct):
    """What the instructor's files need of one learner's report."""

    learner: str
    site: str
    id: str
    late: bool
    notes: list[str]
    status: Literal["passed", "failed", "not_runnable", "grader_failure"] = "grader_failure"
    key: str = ""  # a digest of everything that the grade depends on
    score: float | None = None
    file: str = ""
    feedback: str = ""
    tiers: dict[str, float] = {}
    mistakes: dict[str, str] = {}
    checks: dict[str, bool] = {}
    behaviour: str | None = None
    symptom: str = ""
    comment: str = ""  # fit for the learner to read

    @property
    def passed(self) -> bool:
        return self.status == "passed"


class Manifest(msgspec.Struct):
    seed: int
    schema_version: int = SCHEMA_VERSION


@dataclass(frozen=True)
class _Task:
    entry: Entry
    key: str
    out: Path
    stem: str

    def file(self, kind: str) -> Path:
        return self.out / "feedback" / f"{self.stem}.{kind}"

    def failure(self, error: Exception) -> Row:
        for kind in _FEEDBACK_FORMATS:  # it would describe an earlier submission
            self.file(kind).unlink(missing_ok=True)
        entry = self.entry
        return Row(
            entry.learner, entry.site, entry.id, entry.late, [one_line(f"The grader failed: {error!r}")]
        )


def recorded_seed(out: Path) -> int | None:
    try:
        return msgspec.json.decode((out / _MANIFEST).read_bytes(), type=Manifest).seed
    except (OSError, msgspec.DecodeError):
        return None


class Batch:
    def __init__(self, session: Session, entries: list[Entry], out: Path) -> None:
        self._session, self._out, self._entries = session, out, entries
        self._earlier = _read_journal(out / _JOURNAL)
        self._rows: dict[str, Row] = {}
        self.pending: list[_Task] = []
        rules = _rules_digest(session.rubric)
        for entry, stem in zip(entries, _file_stems(entries), strict=True):
            task = _Task(entry, _entry_digest(entry, stem, rules), out, stem)
            row = self._earlier.get(entry.learner)
            if row and row.key == task.key and all(task.file(kind).exists() for kind in _FEEDBACK_FORMATS):
                self._rows[entry.learner] = row
            else:
                self.pending.append(task)

    @property
    def rows(self) -> list[Row]:
        return [self._rows[entry.learner] for entry in self._entries]

    def run(self) -> Iterator[Row]:
        """Grade what is pending. Stopping early loses nothing that has been yielded."""
        write_atomically(self._out / _MANIFEST, as_json(Manifest(self._session.rubric.options.seed)))
        self._remove_stale_feedback()
        # Rewritten first, since an interrupted run may have left half a line.
        write_atomically(
            self._out / _JOURNAL, msgspec.json.Encoder().encode_lines(self._rows.values()).decode()
        )
        with (self._out / _JOURNAL).open("ab", buffering=0) as journal:
            for row in self._grade_pending():
                journal.write(msgspec.json.encode(row) + b"\n")
                self._rows[row.learner] = row
                yield row

    def _grade_pending(self) -> Iterator[Row]:
        try:
            yield from (row for _, row in map_on_all_cores(self._session, _grade, self.pending))
        except GraderFailure as error:
            yield from [task.failure(error) for task in self.pending if task.entry.learner not in self._rows]

    def _remove_stale_feedback(self) -> None:
        for learner, row in self._earlier.items():
            for kind in _FEEDBACK_FORMATS if learner not in self._rows and row.feedback else ():
                (self._out / "feedback" / Path(row.feedback).name).with_suffix(f".{kind}").unlink(
                    missing_ok=True
                )


def _grade(session: Session, task: _Task) -> Row:
    try:
        report = session.grade(task.entry.path, handed_in=True)
        report.notes[:0] = task.entry.notes
        shown = report.for_learner()
        for kind in _FEEDBACK_FORMATS:
            write_atomically(task.file(kind), FORMATS[kind](shown))
        return _row(task, report, shown)
    except UsageError:
        raise
    except Exception as error:
        return task.failure(error)


def _row(task: _Task, report: Report, shown: Report) -> Row:
    entry, checks = task.entry, [check for tier in report.tiers for check in tier.checks]
    cause = report.problem or report.lead
    advice = str(shown.problem or " ".join(mistake.title for mistake in shown.diagnosis))
    return Row(
        entry.learner,
        entry.site,
        entry.id,
        entry.late,
        notes=[*report.notes, *map(str, filter(None, [report.problem]))],
        status="passed" if report.passed else "failed" if report.form else "not_runnable",
        key=task.key,
        score=report.score,
        file=report.source if report.source_sha256 else "",
        feedback=task.file("html").relative_to(task.out).as_posix(),
        tiers={tier.id: tier.score for tier in report.tiers},
        mistakes={mistake.id: mistake.title for mistake in report.diagnosis},
        checks={
            check.id: check.status == "passed" for check in checks if check.status in ("passed", "failed")
        },
        behaviour=report.behaviour,
        symptom=report.localisation or (cause.message if cause else ""),
        comment=f"{shown.verdict}. {advice}".strip(),
    )


def _read_journal(path: Path) -> dict[str, Row]:
    rows = {}
    for line in path.read_bytes().splitlines() if path.is_file() else ():
        with contextlib.suppress(msgspec.DecodeError):
            row = msgspec.json.decode(line, type=Row)
            rows[row.learner] = row
    return rows


def _file_stems(entries: list[Entry]) -> list[str]:
    """Names that are safe, and distinct, on any file system."""
    stems = [re.sub(r"[^\w ()+.-]|^\.", "_", entry.learner)[:50] for entry in entries]
    counts = Counter(stem.casefold() for stem in stems)
    return [
        stem
        if counts[stem.casefold()] == 1
        else f"{stem}-{hashlib.sha256(entry.learner.encode()).hexdigest()[:8]}"
        for entry, stem in zip(entries, stems, strict=True)
    ]


def _digest(*facts: object, paths: list[Path]) -> str:
    digest = hashlib.sha256(ascii(facts).encode())
    for path in paths:
        for file in islice(files_in(path), MAX_FILES + 1):
            size = file.stat().st_size
            digest.update(ascii((file.name, file.relative_to(path).parts, size)).encode())
            with contextlib.suppress(OSError):  # grading meets the same error, and reports it
                digest.update(file.read_bytes() if size <= LARGEST_FILE else b"")
    return digest.hexdigest()


def _rules_digest(rubric: Rubric) -> str:
    code = [PACKAGE, rubric.folder, *filter(None, [rubric.options.checks])]
    code += [mutant.submission.path for mutant in rubric.catalogue]
    # Installing a package that a learner imports changes their grade.
    installed = sorted(found.name for folder in sys.path for found in Path(folder).glob("*.dist-info"))
    facts = rubric.options.seed, rubric.form, rubric.config, installed
    return _digest(*facts, paths=[path.resolve() for path in code])


def _entry_digest(entry: Entry, stem: str, rules: str) -> str:
    return _digest(rules, stem, entry.site, entry.id, entry.late, entry.notes, paths=[entry.path])
