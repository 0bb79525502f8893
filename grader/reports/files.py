"""Write a report in each file format."""

import os
from collections.abc import Callable
from pathlib import Path

import msgspec

from grader.errors import UsageError
from grader.grading.report import Report
from grader.reports import hosted, html, junit


def as_json(record: object) -> str:
    return msgspec.json.format(msgspec.json.encode(record)).decode() + "\n"


FORMATS: dict[str, Callable[[Report], str]] = {
    "json": as_json,
    "html": html.report_page,
    "junit": junit.render,
    "gradescope": lambda report: as_json(hosted.gradescope(report)),
    "classroom50": lambda report: as_json(hosted.classroom50(report)),
}


def write_atomically(path: Path, text: str, encoding: str = "utf-8") -> None:
    """A reader sees the old file or the new one, never a part."""
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.is_char_device() or path.is_fifo():  # /dev/stdout must be written to, not replaced
            path.write_text(text, encoding, newline="")
        else:
            partial.write_text(text, encoding, newline="")
            partial.replace(path)
    except OSError as error:
        if partial.is_file():
            partial.unlink()
        raise UsageError(f"cannot write {path}: {error.strerror}") from None
