"""From a course site's download to one entry for each learner."""

import re
import shutil
import unicodedata
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from grader.course.archives import LARGEST_FILE, Allowance, BadArchive, unpack, unused_path
from grader.course.sites import ROSTER, Label, gradescope_roster, read_labels
from grader.errors import UsageError
from grader.grading.exercise import Exercise
from grader.grading.submission import (
    CODE_SUFFIXES,
    MAX_FILES,
    copy_number,
    defines_solution,
    files_in,
    is_clutter,
)
from grader.text import one_line

_NOT_A_LEARNER = re.compile(r"(?i)(submission_metadata|readme)(\.\w+)?")
_DOWNLOAD_LIMITS = (200_000, 4096)
_LEARNER_LIMITS = (2000, 64)
_ZIP_DEPTH = 2


@dataclass(frozen=True)
class Entry:
    learner: str
    path: Path
    site: str = ""
    id: str = ""
    late: bool = False
    notes: tuple[str, ...] = ()
    origin: str = ""  # its name in the download


@dataclass
class _Upload:
    """Everything that one learner handed in."""

    items: list[tuple[Path, Label]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def collect(source: Path, work: Path, exercise: Exercise, ignored: Collection[Path]) -> list[Entry]:
    """`work` is an empty folder for unpacking. The source is never changed."""
    if not source.exists():
        raise UsageError(f"{source} does not exist")
    folder, paths = _unwrapped(source, work, exercise, ignored)
    if not paths:
        raise UsageError(f"{source} holds no submissions")
    uploads = _by_learner(paths, exercise)
    entries = [_gathered(upload, work / str(number), exercise) for number, upload in enumerate(uploads)]
    if (folder / ROSTER).is_file():
        entries = _with_gradescope_names(entries, folder / ROSTER, work / "empty")
    return sorted(_with_unique_names(entries), key=lambda entry: entry.learner.casefold())


def _unwrapped(
    source: Path, work: Path, exercise: Exercise, ignored: Collection[Path]
) -> tuple[Path, list[Path]]:
    """Go down through zips and folders that only wrap the class."""
    folder, allowance = source, Allowance(*_DOWNLOAD_LIMITS)
    for depth in range(8):
        if not folder.is_dir():
            archive, folder = folder, work / f"download-{depth}" / folder.stem
            try:
                unpack(archive, folder, allowance)
            except BadArchive as error:
                raise UsageError(f"cannot unpack {archive.name}: {error}") from None
        if depth and _is_one_learners(folder, exercise):
            return folder.parent, [folder]
        paths = [
            path
            for path in sorted(folder.iterdir())
            if not (is_clutter(path.name) or _NOT_A_LEARNER.fullmatch(path.name) or path.resolve() in ignored)
        ]
        wraps = len(paths) == 1 and not paths[0].is_symlink() and (paths[0].is_dir() or _is_zip(paths[0]))
        if not wraps or read_labels(paths):
            break
        folder = paths[0]
    return folder, paths


def _is_one_learners(folder: Path, exercise: Exercise) -> bool:
    """A repository, or a folder whose only solution lies right in it under the expected name."""
    if (folder / ".git").exists() or (folder / "submission").is_dir():
        return True
    code = (file for file in files_in(folder) if file.suffix.lower() in (*CODE_SUFFIXES, ".zip"))
    solutions = (
        file
        for file in code
        if _is_zip(file) or _is_solution(file, exercise) or defines_solution(file, exercise)
    )
    return [file.parent == folder and _is_solution(file, exercise) for file in islice(solutions, 2)] == [True]


def _is_solution(path: Path, exercise: Exercise) -> bool:
    return path.suffix.lower() in CODE_SUFFIXES and copy_number(path, exercise) is not None


def _is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and path.is_file()


def _only_looks_like_canvas(labels: dict[Path, Label], exercise: Exercise) -> bool:
    """hw_2026_1_ana.py and hw_2026_2_bo.py are two learners, not one user's two solutions."""
    if len({(label.site, label.id) for label in labels.values()}) != 1:
        return False
    solutions = {
        _without_counter(label.file)
        for path, label in labels.items()
        if label.site == "canvas" and path.is_file() and defines_solution(path, exercise)
    }
    return len(solutions) > 1 and not any(_is_solution(Path(name), exercise) for name in solutions)


def _without_counter(name: str) -> str:
    return re.sub(r"-\d+(?=\.\w+$)", "", name)


def _by_learner(paths: list[Path], exercise: Exercise) -> list[_Upload]:
    labels = read_labels(paths)
    if _only_looks_like_canvas(labels, exercise):
        labels = {}
    uploads: dict[tuple[str, str, str], _Upload] = {}
    for path in sorted(paths, key=_is_document):
        stem = path.name if path.is_dir() else path.stem
        label = labels.get(path, Label("", stem, "", path.name))
        key = label.site, label.id, label.name
        if not label.site and key in uploads:  # the same stem: a write-up, or somebody else's code
            if _is_document(path):
                uploads[key].notes.append(f"Ignored {path.name}.")
                continue
            key = "", path.name, stem
        upload = uploads.setdefault(key, _Upload())
        upload.items.append((path, label))
        if label.is_guess:
            upload.notes.append(f"Took {label.id} for the user id in {path.name}.")
    return list(uploads.values())


def _latest_copies(upload: _Upload) -> dict[Path, str]:
    """Each path's own name. Canvas calls a second helper.py helper-1.py, which would break its imports."""
    if len(upload.items) == 1 or not upload.items[0][1].site.startswith("canvas"):
        return {path: label.file for path, label in upload.items}
    latest: dict[str, Path] = {}
    for path, label in sorted(upload.items, key=lambda item: int(item[1].upload or 0)):
        name = _without_counter(label.file)
        if name in latest:
            upload.notes.append(f"Ignored the earlier upload {latest[name].name}.")
        latest[name] = path
    return {path: name for name, path in latest.items()}


def _is_document(path: Path) -> bool:
    return not (path.is_dir() or path.suffix.lower() in (*CODE_SUFFIXES, ".zip"))


def _gathered(upload: _Upload, stage: Path, exercise: Exercise) -> Entry:
    """The entry with one path to grade. Files are copied only to be renamed, merged or unpacked."""
    names = _latest_copies(upload)
    files = [
        (file, file.relative_to(path) if path.is_dir() else Path(name or path.name))
        for path, name in names.items()
        for file in islice(files_in(path), MAX_FILES + 1)
    ]
    zipped = any(_is_zip(file) for file, _ in files) and not any(
        _is_solution(name, exercise) for _, name in files
    )
    (first, label), *others = upload.items
    in_place = not (others or zipped) and (first.is_dir() or names[first] == first.name)
    if not in_place:
        stage.mkdir()
        for file, name in files:
            if file.stat().st_size <= 2 * LARGEST_FILE:
                shutil.copyfile(file, unused_path(stage / name.with_name(name.name.lstrip(".") or "_")))
        upload.notes += _unpack_zips(stage) if zipped else []
    late = any(each.late for _, each in upload.items)
    return Entry(
        label.name, first if in_place else stage, label.site, label.id, late, tuple(upload.notes), first.name
    )


def _unpack_zips(stage: Path) -> list[str]:
    notes, allowance = [], Allowance(*_LEARNER_LIMITS)
    tried: set[Path] = set()
    for _ in range(_ZIP_DEPTH):
        for archive in sorted(set(filter(_is_zip, files_in(stage))) - tried):
            tried.add(archive)
            try:
                unpack(archive, unused_path(archive.with_suffix("")), allowance)
            except BadArchive as error:
                notes.append(f"Could not unpack {archive.name}: {error}.")
    return notes[:5]


def _with_gradescope_names(entries: list[Entry], roster: Path, empty: Path) -> list[Entry]:
    """Each member of a group gets a row, and so does someone whose folder is missing."""
    authors, found = gradescope_roster(roster), {entry.learner for entry in entries}
    empty.mkdir()
    missing = [Entry(folder, empty, "gradescope", origin=folder) for folder in authors if folder not in found]
    return [
        replace(entry, learner=name, id=student_id or entry.id)
        for entry in entries + missing
        for name, student_id in authors.get(entry.learner, [(entry.learner, "")])
    ]


def _with_unique_names(entries: list[Entry]) -> list[Entry]:
    def tidy(name: str) -> str:
        return one_line(unicodedata.normalize("NFC", name), 200) or "unnamed"

    counts = Counter(tidy(entry.learner) for entry in entries)
    unique: dict[str, Entry] = {}
    for entry in entries:
        name, notes = tidy(entry.learner), entry.notes
        if counts[name] > 1:
            name = tidy(f"{name} ({entry.id or entry.origin})")
            notes = (*notes, "Another submission has the same name.")
        while name in unique:
            name += "+"
        unique[name] = replace(entry, learner=name, id=one_line(entry.id), notes=tuple(map(one_line, notes)))
    return list(unique.values())
