"""Actions on the function form."""

import itertools
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

from grader.adamw.driver.common import Keywords, Trainee, dtype_name, to_tensor, with_tuples
from grader.adamw.driver.devices import OnAnotherDevice
from grader.isolation.driver import to_array
from grader.isolation.faults import Rejected

_RESULTS = ("new_parameter", "new_first_moment", "new_second_moment")
_GRAD_MODES: dict[str, Callable[[], Any]] = {
    "enable_grad": torch.enable_grad,
    "no_grad": torch.no_grad,
    "inference_mode": torch.inference_mode,
}


class Function(Trainee):
    form = "function"

    def _call(self, inputs: Sequence[Tensor], step: int, settings: Keywords) -> Any:
        shape = inputs[0].shape
        results = self.target(*inputs, step, **with_tuples(settings))
        if not isinstance(results, tuple | list) or len(results) != len(_RESULTS):
            found = "None" if results is None else f"a {type(results).__name__}"
            count = f" of {len(results)} items" if isinstance(results, tuple | list) else ""
            raise self._rejected(f"returned {found}{count}. It must return ({', '.join(_RESULTS)}).")
        for name, result in zip(_RESULTS, results, strict=True):
            if not isinstance(result, Tensor) or not result.is_floating_point():
                found = dtype_name(result) if isinstance(result, Tensor) else type(result).__name__
                raise self._rejected(f"returned {name} as {found}. It must be a floating-point tensor.")
            if result.shape != shape:
                raise self._rejected(f"returned {name} with shape {tuple(result.shape)}, not {tuple(shape)}.")
        return results

    def _rejected(self, problem: str) -> Rejected:
        return Rejected(f"{self.name} {problem}", self.target)

    def _inputs(self, rows: Any, dtype: str | None = None, layout: str = "") -> list[Tensor]:
        chosen = getattr(torch, dtype) if dtype else self._working_dtype or torch.float64
        return [to_tensor(row, chosen, layout) for row in rows]

    def _updater(self, start: Tensor, settings: Keywords) -> Callable[[Tensor], Tensor]:
        state, steps = [start, torch.zeros_like(start), torch.zeros_like(start)], itertools.count(1)

        def update(gradient: Tensor) -> Tensor:
            state[:] = self._call([state[0], gradient, *state[1:]], next(steps), settings)
            if not state[0].dtype == state[1].dtype == state[2].dtype == start.dtype:
                state[:] = [tensor.to(start.dtype) for tensor in state]
            return state[0]

        return update

    def train(
        self,
        start: Any,
        gradients: Any,
        settings: Keywords,
        dtype: str | None,
        layout: str,
        step: int,
        moments: Any,
    ) -> dict[str, Any]:
        def work(dtype: torch.dtype) -> dict[str, Any]:
            p, m, v = (to_tensor(values, dtype, layout) for values in (start, *moments))
            history, dtypes = [], set()
            for number, gradient in enumerate(gradients, step):
                results = self._call([p, to_tensor(gradient, dtype, layout), m, v], number, settings)
                history.append(torch.stack(list(results)))
                dtypes |= {dtype_name(result) for result in results}
                p, m, v = (result if result.dtype == dtype else result.to(dtype) for result in results)
            parameters, *running = to_array(torch.stack(history, dim=1))
            return {"parameters": parameters, "moments": running, "dtypes": sorted(dtypes)}

        trace: dict[str, Any] = self._in_dtype(dtype, work)
        return trace

    @torch.enable_grad()
    def decay_jacobian(self, start: Any, settings: Keywords) -> Any:
        p, *zeros = self._inputs([start, *[0 * start] * 3])
        new_p = self._call([p.requires_grad_(), *zeros], 1, settings)[0]
        return to_array(torch.stack([_derivatives(element, [p])[0] for element in new_p]))

    @torch.enable_grad()
    def derivatives(self, inputs: Any, weights: Any, step: int, settings: Keywords) -> Any:
        """For each result, the gradient of its weighted sum with respect to each input."""
        leaves = [tensor.requires_grad_() for tensor in self._inputs(inputs)]
        results = self._call(leaves, step, settings)
        sums = [(result * to_tensor(weights)).sum() for result in results]
        return to_array(torch.stack([torch.stack(_derivatives(total, leaves)) for total in sums]))

    def observe_call(
        self,
        inputs: Any,
        step: int,
        settings: Keywords,
        dtype: str | None,
        layout: str,
        mode: str,
        tracked: list[int],
    ) -> dict[str, Any]:
        """One call under a grad mode, with the inputs at the positions `tracked` requiring grad."""
        tensors = self._inputs(inputs, dtype, layout)
        for position in tracked:
            tensors[position].requires_grad_()
        with torch.enable_grad(), _GRAD_MODES[mode]():
            results = self._call(tensors, step, settings)
            grad_enabled = torch.is_grad_enabled()
        return {
            "is_tuple": isinstance(results, tuple),
            "results": to_array(torch.stack(list(results))),
            # With grad off, an input that is handed back still requires grad, but nothing gets a history.
            "results_tracked": [
                result.requires_grad if mode == "enable_grad" else result.grad_fn is not None
                for result in results
            ],
            "inputs": to_array(torch.stack(tensors)),
            "inputs_tracked": [tensor.requires_grad for tensor in tensors],
            "grad_enabled": grad_enabled,
        }

    def call_again(self, inputs: Any, other: Any, step: int, settings: Keywords) -> Any:
        """A call's results; the same tensors read after another call; and the results of repeating it."""
        tensors = self._inputs(inputs)

        def call(rows: Any) -> list[Tensor]:
            for tensor, values in zip(tensors, self._inputs(rows), strict=True):
                tensor.data = values  # the same objects, as in a training loop
            results = self._call(tensors, step, settings)
            return [
                result.detach() if any(result is each for each in tensors) else result for result in results
            ]

        first = call(inputs)
        at_first = torch.stack(first)
        call(other)
        return to_array(torch.stack([at_first, torch.stack(first), torch.stack(call(inputs))]))

    def results_left_on_cpu(self, inputs: Any, step: int, settings: Keywords) -> list[bool]:
        tensors = self._inputs(inputs)
        with OnAnotherDevice() as device:
            results = self._call(tensors, step, settings)
        return [device.is_on_cpu(result) for result in results]


def _derivatives(scalar: Tensor, leaves: list[Tensor]) -> list[Tensor]:
    if not scalar.requires_grad:
        return [torch.zeros_like(leaf) for leaf in leaves]
    return list(torch.autograd.grad(scalar, leaves, retain_graph=True, materialize_grads=True))
