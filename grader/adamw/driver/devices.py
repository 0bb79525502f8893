"""Pretend that tensors live on an accelerator, on a machine that has none.

The meta device would not do: it has no values, so honest validation of the inputs would fail on it.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

_ELSEWHERE = torch.device("cpu", 1)  # every factory accepts it, and no one writes it by hand
_CROSS_DEVICES = ("to", "type_as", "copy_", "__getitem__", "__setitem__")


def _flattened(values: Iterable[Any]) -> Iterator[Any]:
    for value in values:
        yield from _flattened(value) if isinstance(value, list | tuple) else [value]


class OnAnotherDevice(TorchFunctionMode):
    """Every tensor is on the other device, except those seen to be made on the CPU or moved there."""

    def __init__(self) -> None:
        super().__init__()
        self._on_cpu: dict[int, Tensor] = {}

    def is_on_cpu(self, tensor: Tensor) -> bool:
        return id(tensor) in self._on_cpu

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        kwargs = kwargs or {}
        if getattr(func, "__self__", None) is Tensor.device and not self.is_on_cpu(args[0]):
            return _ELSEWHERE
        name = getattr(func, "__name__", "")
        given = list(_flattened([*args, *kwargs.values()]))
        tensors = [value for value in given if isinstance(value, Tensor)]
        here = [tensor for tensor in tensors if self.is_on_cpu(tensor)]
        # As on a real accelerator, a CPU tensor with no dimensions may be used as a scalar.
        if len(here) < len(tensors) and any(tensor.ndim for tensor in here) and name not in _CROSS_DEVICES:
            raise RuntimeError("a tensor on the CPU was combined with one on the inputs' device")
        devices = [value for value in given if isinstance(value, torch.device | str) and "cpu" in str(value)]
        result = func(*args, **kwargs)
        if not isinstance(result, Tensor):
            return result
        if devices or name == "cpu":
            lands_on_cpu = _ELSEWHERE not in devices
        else:
            lands_on_cpu = (
                self.is_on_cpu(tensors[-1]) if name in ("to", "type_as") else len(here) == len(tensors)
            )
        if lands_on_cpu != self.is_on_cpu(result) and (devices or name in ("cpu", "to", "type_as")):
            result = result.clone()  # a move makes a new tensor
        if lands_on_cpu:
            self._on_cpu[id(result)] = result
        return result
