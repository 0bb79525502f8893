"""The instructor's files: spreadsheets and the class page."""

import csv
import io
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from grader.course.batch import Row
from grader.grading.report import MAX_SCORE
from grader.reports.html import page


def as_csv(table: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(
        [f"{cell:g}" if isinstance(cell, float) else cell for cell in row] for row in table
    )
    return text.getvalue()


def as_text(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def grades_csv(rows: list[Row], tiers: list[str]) -> str:
    header = [
        "learner",
        "score",
        "max_score",
        "passed",
        "status",
        "diagnosis",
        *tiers,
        "id",
        "late",
        "file",
        "notes",
    ]
    body = (
        [
            as_text(row.learner),
            row.score,
            MAX_SCORE,
            str(row.passed).lower(),
            row.status,
            as_text(" ".join(row.mistakes)),
            *map(row.tiers.get, tiers),
            as_text(row.id),
            str(row.late).lower(),
            as_text(row.file),
            as_text(" ".join(row.notes)),
        ]
        for row in rows
    )
    return as_csv([header, *body])


def canvas_csv(rows: list[Row], assignment: str) -> str:
    """A learner with no grade is left out, so that an import cannot erase one."""
    header = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", assignment]
    graded = [row for row in rows if row.site == "canvas" and row.score is not None]
    body = [[as_text(row.learner), row.id, "", "", "", row.score] for row in graded]
    return as_csv([header, ["Points Possible", "", "", "", "", MAX_SCORE], *body])


def class_page(rows: list[Row], exercise: str, seed: int) -> str:
    scores = [row.score for row in rows if row.score is not None]
    bands = Counter(int(score // 10) for score in scores)
    ran = Counter(check for row in rows for check in row.checks)
    passed = Counter(check for row in rows for check, ok in row.checks.items() if ok)
    alike = defaultdict(list)
    for row in rows:
        if row.behaviour and not row.mistakes:
            alike[row.behaviour].append(row)
    summary: dict[str, Any] = {
        "median": f"{statistics.median(scores):.4g}" if scores else "none",
        "mean": f"{statistics.mean(scores):.3g}" if scores else "none",
        "histogram": [bands[band] for band in range(11)],
        "mistakes": Counter(mistake for row in rows for mistake in row.mistakes.items()).most_common(),
        "checks": sorted(
            ((check, passed[check], count) for check, count in ran.items()), key=lambda c: c[1] / c[2]
        ),
        "alike": sorted((group for group in alike.values() if len(group) > 1), key=len, reverse=True),
    }
    return page("class", rows=rows, exercise=exercise, seed=seed, summary=summary)
