"""What the names in a course site's download say about whose each file is."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from grader.errors import UsageError
from grader.text import one_line

ROSTER = "submission_metadata.yml"
_MOODLE = r"(?P<name>.+)_(?P<id>\d+)_assignsubmission_(?:file|onlinetext|comments)_?(?P<file>.*)"
_GRADESCOPE = r"(?P<name>submission_(?P<id>\d+))"
_CANVAS_FILE = r"_(?:(?P<upload>[1-9]\d*)_|(?=text\.html|link\.html))(?P<file>.+)"
_CANVAS_ANONYMOUS = r"(?P<late>LATE_)?(?P<name>anon_(?P<id>[^_]+))" + _CANVAS_FILE
_CANVAS_AFTER_NAME = re.compile(r"(?P<late>_LATE)?_(?P<id>[1-9]\d*)" + _CANVAS_FILE)


@dataclass(frozen=True)
class Label:
    site: str
    name: str
    id: str
    file: str = ""  # what the learner called it
    late: bool = False
    upload: str = ""  # Canvas numbers files in the order that they arrive
    is_guess: bool = False


def read_labels(paths: list[Path]) -> dict[Path, Label]:
    """For the paths that a site has named."""
    labels = _canvas_labels([path for path in paths if not path.is_dir()], len(paths))
    patterns = {"moodle": _MOODLE, "gradescope": _GRADESCOPE, "canvas-anonymous": _CANVAS_ANONYMOUS}
    for path in paths:
        for site, pattern in patterns.items():
            if found := re.fullmatch(pattern, path.name):
                labels[path] = _label(site, found["name"], found)
    return labels


def _label(site: str, name: str, found: re.Match[str], is_guess: bool = False) -> Label:
    part = found.groupdict("")
    return Label(
        site, name, part["id"], part.get("file", ""), bool(part.get("late")), part.get("upload", ""), is_guess
    )


def _canvas_labels(files: list[Path], out_of: int) -> dict[Path, Label]:
    """group_1_112_9013_a.py can be cut in two places. The other files show how long the ids are."""
    cuts = {}
    for file in files:
        starts = (mark.start() for mark in re.finditer(r"(?<!_LATE)_", file.name))
        if found := [cut for start in starts if (cut := _CANVAS_AFTER_NAME.fullmatch(file.name, start))]:
            cuts[file] = found

    def lengths(cut: re.Match[str]) -> tuple[int, int]:
        return len(cut["id"]), len(cut["upload"] or "")

    usual = Counter(lengths(found[0]) for found in cuts.values() if len(found) == 1)

    def likelihood(cut: re.Match[str]) -> tuple[int, ...]:
        """A site has more files than users, and many of both."""
        more_files = int(cut["id"]) <= int(cut["upload"] or 0)
        return bool(cut["late"]), usual[lengths(cut)], more_files, min(lengths(cut))

    labels = {}
    for file, found in cuts.items():
        cut = max(found, key=likelihood)
        labels[file] = _label("canvas", file.name[: cut.start()], cut, len(found) > 1)
    # Plain names such as hw_2024_1_ana.py are few among the rest, or repeat what would be a file's id.
    uploads = [label.upload for label in labels.values() if label.upload]
    repeated = Counter((label.id, label.upload) for label in labels.values() if label.upload)
    return labels if 2 * len(labels) >= out_of and len(repeated) == len(uploads) else {}


def gradescope_roster(path: Path) -> dict[str, list[tuple[str, str]]]:
    """The name and student id of each submission's authors, by folder."""
    import yaml

    try:
        records = yaml.load(path.read_bytes(), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        return {
            folder: [(str(each.get(":name") or folder), str(each.get(":sid") or "")) for each in people]
            for folder, record in records.items()
            if (people := record.get(":submitters"))
        }
    except (yaml.YAMLError, AttributeError, TypeError) as error:
        raise UsageError(f"cannot read the names in {ROSTER}: {one_line(str(error))}") from None
