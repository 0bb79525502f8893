"""Turn an exception in learner code into one message that points at the learner's own line."""

import inspect
import linecache
import os
import re
import socket
import traceback
from pathlib import Path
from typing import Any

from grader.isolation.messages import Fault, Limits, Location, Source

_CELL = re.compile(r"(.*), cell (\d+)")
_REFUSAL = (
    "The grader refused this. Graded code may read only its own submission and installed packages; it "
    "cannot write files, use the network, send signals, or start processes or threads."
)


class Rejected(Exception):
    """The code does not fit the exercise's interface. The message is for the learner."""

    def __init__(self, message: str, culprit: object = None) -> None:
        super().__init__(message)
        self.culprit = culprit


class CellFailed(Exception):
    """A notebook's cell raised this exception's cause. The cells before it have run."""

    def __init__(self, namespace: dict[str, Any], not_run: str) -> None:
        super().__init__()
        self.namespace, self.not_run = namespace, not_run


def describe(error: BaseException, source: Source | None, limits: Limits) -> Fault:
    if isinstance(error, CellFailed) and error.__cause__:
        error = error.__cause__
    frames = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    if isinstance(error, SyntaxError):
        frames.append((error.filename or "", error.lineno or 1))
    location = next(filter(None, (_locate(file, line, source) for file, line in reversed(frames))), None)
    name = type(error).__name__
    try:
        text = str(error)
    except BaseException:
        text = ""
    summary = f"{name}: {text[:300]}" if text else name

    if isinstance(error, Rejected):
        return Fault("rejected", text, locate_definition(error.culprit, source))
    if isinstance(error, NotImplementedError) and location and "NotImplementedError" in location.code:
        next_step = "Replace this line with your code, save, and grade again."
        return Fault("unfinished", f"This is not implemented yet. {next_step}", location)
    if isinstance(error, MemoryError) or "can't allocate memory" in text or "bad_alloc" in text:
        return Fault("limit", limits.exceeded("memory_mb"), location)
    if isinstance(error, SyntaxError):
        message = f"Syntax error: {error.msg}."
    elif (
        isinstance(error, PermissionError | socket.gaierror)
        or "can't start new thread" in text
        or (isinstance(error, OSError) and "Permission denied" in text)
    ):
        message = f"{summary}. {_REFUSAL}"
    elif isinstance(error, ModuleNotFoundError):
        message = (
            f"Your code imports '{error.name}', which is not installed for grading. Remove the import or, "
            "if that is a file of your own, submit the folder that holds both."
        )
    elif isinstance(error, SystemExit):
        message = "Your code called sys.exit(). Remove it, or move it under `if __name__ == '__main__':`."
    elif isinstance(error, EOFError):
        message = "Your code waits for input(), but nobody is there to type. Remove the call."
    else:
        message = f"Your code raised {summary}"
    return Fault("exception", message, location)


def locate_definition(target: Any, source: Source | None) -> Location | None:
    """Where a function, or a class's step or constructor, is defined."""
    if inspect.isclass(target):
        target = vars(target).get("step") or vars(target).get("__init__")
    code = getattr(inspect.unwrap(target), "__code__", None) if callable(target) else None
    if code is None:
        return None
    line = code.co_firstlineno
    while linecache.getline(code.co_filename, line).lstrip().startswith("@"):
        line += 1
    return _locate(code.co_filename, line, source)


def _locate(file: str, line: int | None, source: Source | None) -> Location | None:
    """The place, if it lies in the submission."""
    if source is None or line is None:
        return None
    in_cell = _CELL.fullmatch(file)
    path, main = Path(in_cell[1] if in_cell else file), Path(os.fsdecode(source.path))
    folder = Path(os.fsdecode(source.folder)) if source.folder else main.parent
    own = path == main or (
        source.folder and path.is_relative_to(folder) and "site-packages" not in path.parts
    )
    if not own:
        return None
    cell = int(in_cell[2]) if in_cell else None
    return Location(path.relative_to(folder).as_posix(), line, linecache.getline(file, line), cell)
