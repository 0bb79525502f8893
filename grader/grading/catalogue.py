"""The mutants on disk. The judge reads their docstrings, and only children run them."""

import ast
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from grader.grading.exercise import Exercise, title_and_hint
from grader.grading.submission import CODE_SUFFIXES, Submission, read_submission
from grader.isolation.messages import Limits
from grader.text import one_line


@dataclass(frozen=True, eq=False)
class Mutant:
    id: str
    title: str
    hint: str
    submission: Submission


def read_catalogue(folders: Iterable[Path], exercise: Exercise, limits: Limits) -> list[Mutant]:
    """Of two files with one id, the one in the later folder is used."""
    paths = {
        path.stem: path
        for folder in folders
        for path in folder.glob("[!_.]*")
        if path.is_dir() or path.suffix in CODE_SUFFIXES
    }
    return [_described(name, read_submission(paths[name], exercise, limits)) for name in sorted(paths)]


def _described(name: str, submission: Submission) -> Mutant:
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(submission.code or b"")
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        module = ast.Module([], [])  # the audit reports why it does not load
    is_steps = any(
        isinstance(node, ast.ImportFrom) and (node.module or "").endswith(".reference")
        for node in module.body
    )
    docstrings = [
        ast.get_docstring(node) for node in module.body if is_steps and isinstance(node, ast.ClassDef)
    ]
    docstring = next(filter(None, [*docstrings, ast.get_docstring(module)]), name.replace("_", " "))
    title, hint = title_and_hint(docstring)
    return Mutant(one_line(name), one_line(title), one_line(hint), replace(submission, is_steps=is_steps))
