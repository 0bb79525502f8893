"""Find the file to grade, in a file or folder as learners hand them in."""

import hashlib
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

from grader.grading.exercise import Exercise
from grader.isolation.messages import Fault, Limits, Source
from grader.text import one_line

CODE_SUFFIXES = (".py", ".ipynb")
MAX_FILES = 10_000
_BYTES_SEARCHED = 2**23
_CLUTTER = ("__MACOSX", "__pycache__", "node_modules", "site-packages", "Thumbs.db", "desktop.ini")


@dataclass(frozen=True)
class Submission:
    path: Path  # the main file, when one was found
    folder: Path | None = None
    code: bytes | None = None
    problem: Fault | None = None
    notes: tuple[str, ...] = ()
    is_steps: bool = False  # a mutant that overrides steps of the reference

    @property
    def name(self) -> str:
        inside = self.folder and self.path.relative_to(self.folder).as_posix()
        return one_line(inside or self.path.name, 200)

    @property
    def sha256(self) -> str | None:
        return None if self.code is None else hashlib.sha256(self.code).hexdigest()

    @cached_property
    def source(self) -> Source:
        folder = os.fsencode(self.folder.resolve()) if self.folder else None
        return Source(os.fsencode(self.path.resolve()), self.code or b"", folder)


def is_clutter(name: str) -> bool:
    return name.startswith((".", "~$")) or name in _CLUTTER


def files_in(path: Path) -> Iterator[Path]:
    """The regular files at or under `path`, in a fixed order. Links are never followed."""
    if path.is_file() and not path.is_symlink():
        yield path
    elif not path.is_symlink():
        for folder, subfolders, names in os.walk(path):
            here = Path(folder)
            subfolders[:] = sorted(
                name for name in subfolders if not (is_clutter(name) or (here / name / "pyvenv.cfg").exists())
            )
            files = (here / name for name in sorted(names) if not is_clutter(name))
            yield from (file for file in files if file.is_file() and not file.is_symlink())


def read_submission(path: Path, exercise: Exercise, limits: Limits) -> Submission:
    def refused(message: str) -> Submission:
        return Submission(path, problem=Fault("rejected", message))

    if path.is_symlink():
        return refused(f"{path.name} is a link, and links are not followed. Give the file itself.")
    if not path.exists():
        return refused(f"{path} does not exist. Give the path of your {exercise.filename}, or of its folder.")
    files = list(islice(files_in(path), MAX_FILES + 1))
    if len(files) > MAX_FILES:
        return refused(f"The folder holds more than {MAX_FILES:,} files. Hand in only your code.")
    code = [file for file in files if file.suffix.lower() in CODE_SUFFIXES]
    if not code:
        found = f", only {_listed(files, path)}" if files else ""
        return refused(f"There is no Python file or notebook here{found}. Hand in {exercise.filename}.")
    if sum(file.stat().st_size for file in code) > limits.source_kb * 1024:
        return Submission(path, problem=Fault("limit", limits.exceeded("source_kb")))
    if not path.is_dir():
        return Submission(path, code=path.read_bytes())

    ranks = {file: _rank(file, path, exercise) for file in code}
    worked_in = {file.parent for file in code if any(ranks[file][1:2]) and not _is_untouched_starter(file)}
    # A starter that lies beside real work is not the submission, whatever it is called.
    ranks |= {file: (0, 0) for file in code if file.parent in worked_in and _is_untouched_starter(file)}
    top = max(ranks.values())
    main, *equals = [file for file in code if ranks[file] == top]
    if equals:
        names = _listed([main, *equals], path)
        return refused(f"Any of these could be the solution: {names}. Keep only one, as {exercise.filename}.")
    rivals = [file for file in code if file != main and any(ranks[file][:2])]
    notes = (f"Graded {_listed([main], path)}, and not {_listed(rivals, path)}.",) if rivals else ()
    return Submission(main, path, main.read_bytes(), notes=notes)


def copy_number(file: Path, exercise: Exercise) -> int | None:
    """0 for the expected name, n for an upload renamed like `name-n.py` or `name (n).py`, else None."""
    stem = re.escape(Path(exercise.filename).stem)
    named = re.fullmatch(rf"{stem}(?:[-_ ]*\(?(\d{{1,4}})\)?)?", file.stem, re.IGNORECASE)
    return int(named[1] or 0) if named else None


def defines_solution(file: Path, exercise: Exercise) -> bool:
    with file.open("rb") as text:
        return bool(exercise.recognise and re.search(exercise.recognise.encode(), text.read(_BYTES_SEARCHED)))


def _is_untouched_starter(file: Path) -> bool:
    return file.read_bytes().rstrip().endswith(b"raise NotImplementedError")


def _rank(file: Path, folder: Path, exercise: Exercise) -> tuple[int, ...]:
    """Higher is likelier. Earlier entries count for more."""
    copy, defines = copy_number(file, exercise), defines_solution(file, exercise)
    if copy is None and not defines:
        return (0, 0)
    parts = file.relative_to(folder).parts
    return (
        copy is not None,
        defines,
        not _is_untouched_starter(file),
        parts[0] == "submission",
        copy == 0,
        copy or 0,
        not (file.stem.lower().startswith("test") or "tests" in parts),
        file.suffix.lower() == ".py",
        -len(parts),
    )


def _listed(files: list[Path], root: Path) -> str:
    names = [file.name if file == root else file.relative_to(root).as_posix() for file in files[:5]]
    return one_line(", ".join(names) + (", …" if len(files) > 5 else ""), 300)
