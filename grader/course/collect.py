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

_CANVAS_FILE = r"_(\d+_|(?=text\.html|link\.html))(?P<file>.+)"
_PATTERNS = {
    "moodle": r"(?P<name>.+)_(?P<id>\d+)_assignsubmission_(file|onlinetext|comments)_?(?P<file>.*)",
    "gradescope": r"(?P<name>submission_(?P<id>\d+))",
    "canvas-anonymous": r"(?P<late>LATE_)?(?P<name>anon_(?P<id>[^_]+))" + _CANVAS_FILE,
    "canvas": r"(?P<name>.+?)(?P<late>_LATE)?_(?P<id>\d+)" + _CANVAS_FILE,
}
_ROSTER = "submission_metadata.yml"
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
    """Everything that one learner handed in: each path, with the name that the learner gave it."""

    entry: Entry
    items: list[tuple[Path, str]] = field(default_factory=list)


def collect(source: Path, work: Path, exercise: Exercise, ignored: Collection[Path]) -> list[Entry]:
    """`work` is an empty folder for unpacking. The source is never changed."""
    if not source.exists():
        raise UsageError(f"{source} does not exist")
    folder, paths = _unwrapped(source, work, exercise, ignored)
    if not paths:
        raise UsageError(f"{source} holds no submissions")
    uploads = _by_learner(paths)
    entries = [_gathered(upload, work / str(number), exercise) for number, upload in enumerate(uploads)]
    if (folder / _ROSTER).is_file():
        entries = _with_gradescope_names(entries, folder / _ROSTER)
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
            if not (is_clutter(path.name) or path.stem == "submission_metadata" or path.resolve() in ignored)
        ]
        wraps = len(paths) == 1 and not paths[0].is_symlink() and (paths[0].is_dir() or _is_zip(paths[0]))
        if not wraps or _identified(paths[0]):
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


def _identified(path: Path) -> tuple[Entry, str] | None:
    """Whose this is and what they called it, if a course site named it."""
    for site, pattern in _PATTERNS.items():
        if (found := re.fullmatch(pattern, path.name)) and not (site.startswith("canvas") and path.is_dir()):
            parts = found.groupdict()
            return Entry(parts["name"], path, site, parts["id"], bool(parts.get("late"))), parts.get(
                "file"
            ) or ""
    return None


def _by_learner(paths: list[Path]) -> list[_Upload]:
    identities = {path: _identified(path) for path in paths}
    # Among plain names, one like hw_1_2_final.py is not taken for Canvas's.
    from_a_site = 2 * sum(map(bool, identities.values())) >= len(paths)
    uploads: dict[object, _Upload] = {}
    for path in sorted(paths, key=_is_document):
        identity = identities[path]
        if identity and (from_a_site or identity[0].site != "canvas"):
            (entry, name), key = identity, (identity[0].site, identity[0].id, identity[0].learner)
        else:
            stem = path.name if path.is_dir() else path.stem
            if _is_document(path) and ("", "", stem) in uploads:
                owner = uploads["", "", stem]
                owner.entry = replace(owner.entry, notes=(*owner.entry.notes, f"Ignored {path.name}."))
                continue
            entry, name = Entry(stem, path, origin=path.name), path.name
            key = ("", path.name if ("", "", stem) in uploads else "", stem)
        upload = uploads.setdefault(key, _Upload(entry))
        upload.entry = replace(upload.entry, late=upload.entry.late or entry.late)
        upload.items.append((path, name))
    return list(uploads.values())


def _is_document(path: Path) -> bool:
    return not (path.is_dir() or path.suffix.lower() in (*CODE_SUFFIXES, ".zip"))


def _gathered(upload: _Upload, stage: Path, exercise: Exercise) -> Entry:
    """The entry with one path to grade. Files are copied only to be renamed, merged or unpacked."""
    files = [
        (file, file.relative_to(path) if path.is_dir() else Path(name or path.name))
        for path, name in upload.items
        for file in islice(files_in(path), MAX_FILES + 1)
    ]
    zipped = any(_is_zip(file) for file, _ in files) and not any(
        _is_solution(name, exercise) for _, name in files
    )
    (first, name), *others = upload.items
    if not (others or zipped) and (first.is_dir() or name == first.name):
        return upload.entry
    stage.mkdir()
    for file, own_name in files:
        if file.stat().st_size <= 2 * LARGEST_FILE:
            shutil.copyfile(file, unused_path(stage / own_name.with_name(own_name.name.lstrip(".") or "_")))
    notes = _unpack_zips(stage) if zipped else []
    return replace(upload.entry, path=stage, notes=(*upload.entry.notes, *notes))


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


def _with_gradescope_names(entries: list[Entry], roster: Path) -> list[Entry]:
    """A group's submission gives each of its members a row."""
    import yaml

    named = []
    try:
        records = yaml.load(roster.read_bytes(), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        for entry in entries:
            people = records.get(entry.learner, {}).get(":submitters") or [{}]
            named += [
                replace(
                    entry, learner=str(each.get(":name", entry.learner)), id=str(each.get(":sid") or entry.id)
                )
                for each in people
            ]
    except (yaml.YAMLError, AttributeError, TypeError) as error:
        raise UsageError(f"cannot read the names in {_ROSTER}: {one_line(str(error))}") from None
    return named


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
