"""Run a submission's source as a module, and import an exercise's parts."""

import contextlib
import importlib
import importlib.util
import linecache
import math
import os
import re
import signal
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from grader.isolation.faults import CellFailed, Rejected
from grader.isolation.messages import Source
from grader.isolation.notebooks import code_cells
from grader.isolation.screens import Anything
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


def run_source(source: Source, solution: str | None = None, spare_seconds: float = 0) -> dict[str, Any]:
    """Returns the module's names. It is not `__main__`, and a file called torch.py shadows nothing.

    In a notebook, the cells after the last one that matches `solution` share `spare_seconds`.
    """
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
    if path.suffix.lower() == ".ipynb":
        cells = list(code_cells(text))
        last = max((n for n, code in cells if solution and re.search(solution, code)), default=math.inf)
        _run_cells(cells, path, vars(module), last, spare_seconds)
    else:
        _run(text, str(path), vars(module))
    return vars(module)


def _run(code: str, filename: str, namespace: dict[str, Any]) -> None:
    linecache.cache[filename] = (len(code), None, code.splitlines(keepends=True), filename)
    exec(compile(code, filename, "exec", dont_inherit=True), namespace)


def _run_cells(
    cells: list[tuple[int, str]], path: Path, namespace: dict[str, Any], last: float, spare_seconds: float
) -> None:
    namespace.update(display=print, get_ipython=Anything())
    for index, (number, code) in enumerate(cells):
        try:
            _run(code, f"{path}, cell {number}", namespace)
        except BaseException as error:
            _interrupt_after(0)
            raise CellFailed(namespace, "\n".join(later for _, later in cells[index:])) from error
        if number == last:
            _interrupt_after(spare_seconds)
    _interrupt_after(0)


def _interrupt_after(cpu_seconds: float) -> None:
    """Zero means never."""

    def interrupt(*_: object) -> None:
        raise TimeoutError("the cells after the solution run for too long")

    if sys.platform != "win32":
        signal.signal(signal.SIGPROF, interrupt)
        signal.setitimer(signal.ITIMER_PROF, cpu_seconds, cpu_seconds / 10)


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
