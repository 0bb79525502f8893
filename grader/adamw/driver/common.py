"""Actions that are the same for both forms."""

import contextlib
import io
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor

from grader.isolation.driver import Subject, torch_optimizers_run_by

Keywords = dict[str, Any]


def to_tensor(values: Any, dtype: torch.dtype = torch.float64, layout: str = "") -> Tensor:
    tensor = torch.from_numpy(np.array(values)).to(dtype)
    if layout == "transposed" and tensor.ndim >= 2:
        return tensor.mT.contiguous().mT
    if layout == "strided":
        return torch.stack([tensor + 1, tensor], dim=-1)[..., 1]
    return tensor


def with_tuples(settings: Keywords) -> Keywords:
    """The wire turns the betas into a list."""
    return settings | {"betas": tuple(settings["betas"])} if "betas" in settings else dict(settings)


def dtype_name(tensor: Tensor) -> str:
    return str(tensor.dtype).removeprefix("torch.")


class Trainee(Subject):
    _working_dtype: torch.dtype | None = None

    def _updater(self, start: Tensor, settings: Keywords) -> Callable[[Tensor], Tensor]:
        """A function from each gradient to the next parameter."""
        raise NotImplementedError

    def _in_dtype(self, name: str | None, work: Callable[[torch.dtype], Any]) -> Any:
        """With no dtype named, use float64. Code that runs only in float32 still has its maths judged."""
        if dtype := getattr(torch, name) if name else self._working_dtype:
            return work(dtype)
        try:
            result, self._working_dtype = work(torch.float64), torch.float64
        except Exception as first_error:
            try:
                result, self._working_dtype = work(torch.float32), torch.float32
            except Exception:
                if isinstance(first_error, ZeroDivisionError):
                    first_error.args = (f"{first_error}. Does your step count start at 0, not 1?",)
                raise first_error from None
        return result

    def _dtype(self, settings: Keywords) -> torch.dtype:
        def try_one_update(dtype: torch.dtype) -> None:
            self._updater(torch.ones(1, dtype=dtype), settings)(torch.ones(1, dtype=dtype))

        if self._working_dtype is None:
            self._in_dtype(None, try_one_update)
        return self._working_dtype or torch.float64

    def descend(
        self, start: Any, target: Any, curvature: Any, steps: int, settings: Keywords
    ) -> Iterator[Any]:
        dtype = self._dtype(settings)
        update, point = self._updater(to_tensor(start, dtype), settings), start
        for _ in range(steps):
            gradient = torch.from_numpy(curvature * (point - target)).to(dtype)
            point = update(gradient).tolist()
            yield point

    def borrowed_work(self, start: Any, settings: Keywords) -> list[str]:
        def work() -> None:
            # Some code may take another path for another dtype.
            for dtype in (torch.float32, torch.float64):
                with contextlib.suppress(Exception):
                    update = self._updater(to_tensor(start, dtype), settings)
                    for _ in range(2):
                        update(to_tensor(start, dtype))

        return torch_optimizers_run_by(work)

    def last_printed(self, code: str) -> str:
        """Run a counterexample just as the learner would."""
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            exec(code, {self.name: self.target})
        return printed.getvalue().splitlines()[-1]
