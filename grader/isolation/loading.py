"""Run a submission's source as a module, and import an exercise's parts."""

import contextlib
import importlib
import importlib.util
import linecache
import os
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from grader.isolation.faults import Rejected
from grader.isolation.messages import Source
from grader.isolation.notebooks import code_cells
from grader.options import PACKAGE


def package_name(exercise: Path) -> str:
    """An exercise outside the package is importable as `exercise`, whatever its folder is called."""
    return f"grader.{exercise.name}" if exercise.parent == PACKAGE else "exercise"


def import_part(exercise: Path, part: str) -> ModuleType:
    name = package_name(exercise)
    if name == "exercise" and getattr(sys.modules.get(name), "__path__", None) != [str(exercise)]:
        for stale in [module for module in sys.modules if module.partition(".")[0] == name]:
            del sys.modules[stale]
        _add_package(name, exercise)
    return importlib.import_module(f"{name}.{part}")


def run_source(source: Source) -> dict[str, Any]:
    """Returns the module's names. It is not `__main__`, and a file called torch.py shadows nothing."""
    path = Path(os.fsdecode(source.path))
    module = ModuleType("learner_submission")
    module.__file__ = str(path)
    if source.folder:
        module.__package__ = _open_folder(Path(os.fsdecode(source.folder)), path)
    sys.modules[module.__name__] = module
    try:
        text = importlib.util.decode_source(source.code)
    except (SyntaxError, UnicodeError):
        raise Rejected(f"{path.name} is not UTF-8 text. Save it again with the encoding UTF-8.") from None
    if not text.strip():
        raise Rejected(f"{path.name} is empty. Write your solution in it, and save it.")
    parts = [(str(path), text)]
    if path.suffix.lower() == ".ipynb":
        parts = [(f"{path}, cell {number}", cell) for number, cell in code_cells(text)]
        vars(module)["display"] = print
    for name, code in parts:
        linecache.cache[name] = (len(code), None, code.splitlines(keepends=True), name)
        exec(compile(code, name, "exec", dont_inherit=True), vars(module))
    return vars(module)


def _open_folder(folder: Path, main: Path) -> str:
    """Let modules import each other by plain, relative or package name. Returns the main file's package."""
    with contextlib.suppress(OSError):
        os.chdir(main.parent)
    sys.path[:0] = [str(parent) for parent in main.parents if parent.is_relative_to(folder)]
    taken = (
        not folder.name.isidentifier() or folder.name in sys.modules or importlib.util.find_spec(folder.name)
    )
    name = "learner_folder" if taken else folder.name
    _add_package(name, folder)
    return ".".join([name, *main.parent.relative_to(folder).parts])


def _add_package(name: str, folder: Path) -> None:
    package = sys.modules[name] = ModuleType(name)
    package.__path__ = [str(folder)]
