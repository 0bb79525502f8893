"""Prepare torch for children that may not write files or start threads."""

import contextlib
import importlib
import os
import sys
import tempfile
from types import ModuleType
from typing import Any

import torch


def _unchanged(function: Any = None, *_: object, **__: object) -> Any:
    """A decorator, with or without arguments, that does nothing."""
    return _unchanged if function is None else function


class _NoRecord(contextlib.nullcontext[None], contextlib.ContextDecorator):
    def __init__(self, *_: object, **__: object) -> None:
        super().__init__()


class _LazyDynamo(ModuleType):
    """Stands in for `torch._dynamo`, which every optimizer imports only to opt out of compilation.

    The import costs as much as torch itself. Any other use loads the real module, so if torch
    changes, grading gets slower and stays right.
    """

    disable = graph_break = staticmethod(_unchanged)

    def __getattr__(self, name: str) -> Any:
        if name == "__file__":  # inspect asks this of every loaded module
            raise AttributeError(name)
        if sys.modules.get(self.__name__) is self:
            del sys.modules[self.__name__], torch._dynamo
        return getattr(importlib.import_module(self.__name__), name)


def prepare_torch() -> None:
    torch.set_num_threads(1)
    if "torch._dynamo" not in sys.modules:
        sys.modules["torch._dynamo"] = vars(torch)["_dynamo"] = _LazyDynamo("torch._dynamo")
    # These change speed and not results, and would need a compiler, a cache or threads.
    vars(torch).update(compile=_unchanged, set_num_threads=_unchanged, set_num_interop_threads=_unchanged)
    # Every optimizer step announces itself to a profiler that is not there, at a sixth of its cost.
    vars(torch.autograd.profiler)["record_function"] = _NoRecord
    # Some imports look for a temporary folder by writing to it.
    os.environ["TORCHINDUCTOR_CACHE_DIR"] = tempfile.tempdir = os.path.abspath(os.sep)  # noqa: PTH100
    _pay_for_first_uses()


def _pay_for_first_uses() -> None:
    """Each operator sets itself up on first use. Do that once here, not in every child."""
    x = torch.ones(2, dtype=torch.float64, requires_grad=True)
    y = ((1 - 0.5 * x * x / 2).sqrt() + x**2 - x**0.5).float().clone()
    torch.autograd.grad(torch.stack(y.unbind())[0], x)
    with torch.no_grad():
        torch.zeros_like(x).mul_(2).add_(x, alpha=2).lerp_(x, 0.5).addcmul_(x, x).addcdiv_(x, x).numpy()
