"""Inert stand-ins for packages that draw.

Nobody looks at a child's plots, and matplotlib cannot load without writing a cache and starting a thread.
"""

from collections.abc import Iterator
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from typing import Any

import numpy as np

_PACKAGES = ("matplotlib", "mpl_toolkits", "seaborn", "plotly", "IPython")


class Anything:
    """Takes any call, attribute, index or `with`, and does nothing."""

    def __getattr__(self, name: str) -> "Anything":
        if name.startswith("__"):  # NumPy and inspect ask for these, and believe the answer
            raise AttributeError(name)
        return Anything()

    def __call__(self, *_: object, **__: object) -> "Anything":
        return Anything()

    __getitem__ = __setitem__ = __enter__ = __call__

    def __exit__(self, *_: object) -> None:
        pass

    def __iter__(self) -> Iterator["Anything"]:
        yield Anything()  # as in `line, = plot(...)`

    def subplots(self, nrows: int = 1, ncols: int = 1, *, squeeze: bool = True, **_: object) -> Any:
        """Callers unpack the axes, so their number matters."""
        axes = np.full((nrows, ncols), Anything())
        return Anything(), axes.squeeze()[()] if squeeze else axes


class NoScreen(MetaPathFinder, Loader):
    def find_spec(self, name: str, *_: object, **__: object) -> ModuleSpec | None:
        return ModuleSpec(name, self, is_package=True) if name.partition(".")[0] in _PACKAGES else None

    def create_module(self, spec: ModuleSpec) -> Any:
        return Anything()

    def exec_module(self, module: Any) -> None:
        """There is nothing to run."""
