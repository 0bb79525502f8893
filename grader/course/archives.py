"""Unpack zips from strangers: within limits, and never outside the target folder."""

import re
import shutil
import unicodedata
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path

from grader.grading.submission import is_clutter

MB = 2**20
LARGEST_FILE = 32 * MB


class BadArchive(Exception):
    pass


@dataclass
class Allowance:
    """What may still be unpacked. One allowance covers a zip and the zips inside it."""

    files: int
    megabytes: int
    _files_used: int = 0
    _bytes_used: int = 0

    def spend(self, members: list[zipfile.ZipInfo]) -> None:
        self._files_used += len(members)
        self._bytes_used += sum(member.file_size for member in members if member.file_size <= LARGEST_FILE)
        if self._files_used > self.files or self._bytes_used > self.megabytes * MB:
            raise BadArchive(
                f"it unpacks to more than the limit of {self.files:,} files or {self.megabytes:,} MB"
            )


def unpack(archive: Path, target: Path, allowance: Allowance) -> None:
    """A file that cannot be unpacked leaves an empty one whose name says why, so its owner is not lost."""
    try:
        with _opened(archive) as zipped:
            members = [(member, _safe_parts(member.filename)) for member in zipped.infolist()]
            members = [
                (member, parts) for member, parts in members if parts and not any(map(is_clutter, parts))
            ]
            allowance.spend([member for member, _ in members])
            target.mkdir(parents=True, exist_ok=True)
            for member, parts in members:
                if member.is_dir():
                    target.joinpath(*parts).mkdir(parents=True, exist_ok=True)
                else:
                    _extract(zipped, member, unused_path(target.joinpath(*parts)))
    except (zipfile.BadZipFile, NotImplementedError, OSError) as error:
        raise BadArchive(getattr(error, "strerror", None) or str(error)) from None


def unused_path(path: Path) -> Path:
    """`path`, renamed as a second upload would be if it is taken."""
    path.parent.mkdir(parents=True, exist_ok=True)
    free, number = path, 1
    while free.exists():
        number += 1
        free = path.with_stem(f"{path.stem} ({number})")
    return free


def _opened(archive: Path) -> zipfile.ZipFile:
    try:  # macOS and Info-ZIP write UTF-8 names without saying so
        return zipfile.ZipFile(archive, metadata_encoding="utf-8")
    except UnicodeDecodeError:
        return zipfile.ZipFile(archive)


def _safe_parts(name: str) -> list[str]:
    parts = re.split(r"[/\\]", unicodedata.normalize("NFC", name))
    return [part.replace(":", "_") if part != ".." else "_" for part in parts if part not in ("", ".")]


def _extract(zipped: zipfile.ZipFile, member: zipfile.ZipInfo, path: Path) -> None:
    if member.file_size > LARGEST_FILE:
        path.with_name(f"{path.name}.too-large").touch()
        return
    try:  # zipfile stops at the declared size, and a link becomes a plain file
        with zipped.open(member) as packed, path.open("wb") as file:
            shutil.copyfileobj(packed, file)
    except (zipfile.BadZipFile, RuntimeError, EOFError, zlib.error):
        path.unlink(missing_ok=True)
        path.with_name(f"{path.name}.unreadable").touch()
