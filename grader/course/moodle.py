"""Fill in Moodle's offline grading worksheet."""

import csv
import io
import re
from pathlib import Path

from grader.course.batch import Row
from grader.course.gradebooks import as_csv, as_text
from grader.errors import UsageError
from grader.grading.report import MAX_SCORE

_PARTICIPANT = re.compile(r"[^\d,;\t]+(\d+)")
_NUMBER = re.compile(r"\d+([.,]\d+)?")


class Worksheet:
    """Headers are translated into the teacher's language, so where they are not English, shape decides."""

    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            text = path.read_text("utf-8-sig")
            tables = [list(csv.reader(io.StringIO(text), delimiter=mark)) for mark in ",;\t"]
        except UnicodeError:
            raise UsageError(
                f"{path} is not UTF-8 text. Download it again, or save it as CSV UTF-8."
            ) from None
        except (OSError, csv.Error) as error:
            raise UsageError(f"cannot read {path}: {error}") from None
        table = max(tables, key=lambda rows: sum(len(row) for row in rows if row and self._participant(row)))
        # A title or a note fills fewer cells than a header does.
        rows = [row for row in table if sum(bool(cell.strip()) for cell in row) >= 3]
        if len(rows) < 2:
            raise UsageError(f"{path} is not a Moodle grading worksheet: it has no header and participants")
        self._header = [cell.strip() for cell in rows[0]]
        self._body = [
            row + [""] * (len(self._header) - len(row)) for row in table[table.index(rows[0]) + 1 :] if row
        ]
        self._identifier = self._column("identifier") or 0
        self._body = [row for row in self._body if self._participant(row, self._identifier)]
        if not self._body:
            raise UsageError(f"{path} has no column of identifiers such as 'Participant 123'")
        self._maximum = self._column("maximum grade") or self._constant_column()
        self._grade = self._column("grade") or self._maximum - 1
        for row in self._body:
            if not _NUMBER.fullmatch(row[self._maximum].strip()):
                raise UsageError(f"{path}: the maximum grade of {row[self._identifier]} is not a number")

    def filled(self, rows: list[Row]) -> tuple[str, list[str]]:
        """The worksheet to upload, and the learners who have no line in it."""
        graded = {row.id: row for row in rows if row.site == "moodle"}
        comments = self._column("feedback comments")
        for line in self._body:
            row = graded.pop(self._participant(line, self._identifier), None)
            line[self._identifier] = line[self._identifier].strip()
            if row and row.score is not None:
                maximum = line[self._maximum].strip()
                points = f"{row.score / MAX_SCORE * float(maximum.replace(',', '.')):.2f}"
                line[self._grade] = points.replace(".", ",") if "," in maximum else points
                if comments and not line[comments].strip():
                    line[comments] = row.comment.replace("&", "&amp;").replace(
                        "<", "&lt;"
                    )  # Moodle renders it
        # Names and online text are the learners' own. A lone dash is Moodle's word for "never".
        body = [[cell if cell.strip() == "-" else as_text(cell) for cell in line] for line in self._body]
        return as_csv([self._header, *body]), [row.learner for row in graded.values()]

    @staticmethod
    def _participant(row: list[str], column: int = 0) -> str:
        found = _PARTICIPANT.fullmatch(row[column].strip())
        return found[1] if found else ""

    def _column(self, name: str) -> int | None:
        names = [" ".join(re.split(r"[\s_]+", cell.casefold())) for cell in self._header]
        return names.index(name) if name in names else None

    def _constant_column(self) -> int:
        """The maximum is the last number that every row shares, and the grade comes just before it."""
        for column in reversed(range(2, len(self._header))):
            values = {row[column].strip() for row in self._body}
            if len(values) == 1 and _NUMBER.fullmatch(values.pop()):
                return column
        raise UsageError(f"{self._path} has no 'Maximum Grade' column. Is the assignment graded in points?")
