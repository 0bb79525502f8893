"""What an exercise's driver.py builds on. A driver runs in the child, beside the learner's code."""

import inspect
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from types import FrameType
from typing import Any

import torch

from grader.isolation.faults import Rejected

_TORCH_OPTIM = str(Path(torch.optim.__file__).parent)
_SHARED_BY_ALL_OPTIMIZERS = ("optimizer.py", "lr_scheduler.py")


class Subject:
    """The learner's function or class. Each method is an action that a check can ask for."""

    form = "function"

    def __init__(self, name: str, target: Any) -> None:
        self.name = name
        self.target = target


def find_function(namespace: dict[str, Any], name: str, positional: int, keywords: Iterable[str]) -> Any:
    """The function called `name`, if it can be called as the exercise says."""
    function = namespace.get(name)
    if not callable(function):
        own = [value for value in namespace.values() if getattr(value, "__globals__", None) is namespace]
        found = f" It defines {', '.join(value.__name__ for value in own)}." if own else ""
        raise Rejected(f"Your file has no function called {name}.{found}", own[-1] if own else None)
    try:
        signature = inspect.signature(function, follow_wrapped=False)
    except ValueError:  # compiled functions have no signature to read
        return function
    try:
        signature.bind(*[None] * positional, **dict.fromkeys(keywords))
    except TypeError as error:
        wanted = f"{positional} arguments by position, then {', '.join(keywords)} by keyword"
        raise Rejected(f"The signature of {name} must take {wanted} ({error}).", function) from None
    return function


def to_array(tensor: torch.Tensor) -> Any:
    """A copy of the values, fit for a reply."""
    return tensor.double().numpy(force=True).copy()


def torch_optimizers_run_by(work: Callable[[], object]) -> list[str]:
    """Which of PyTorch's own optimizers `work` runs. Watching frames sees through renames and reloads."""
    seen: set[str] = set()

    def watch(frame: FrameType, event: str, argument: Any) -> None:
        file = frame.f_code.co_filename
        if event == "call" and file.startswith(_TORCH_OPTIM) and not file.endswith(_SHARED_BY_ALL_OPTIMIZERS):
            seen.add(f"torch.optim.{Path(file).stem}")
        elif event == "c_call" and argument.__name__.startswith("_fused_"):
            seen.add(f"torch.{argument.__name__}")

    sys.setprofile(watch)
    try:
        work()
    finally:
        if sys.getprofile() is not watch:
            seen.add("sys.setprofile, which hides what it calls")
        sys.setprofile(None)
    return sorted(seen)
