"""Actions on the optimizer form."""

import copy
import inspect
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import Parameter

from grader.adamw.driver.common import Keywords, Trainee, dtype_name, to_tensor, with_tuples
from grader.adamw.driver.discovery import is_pytorchs, spellings
from grader.isolation.driver import to_array
from grader.isolation.faults import Rejected


class Optimizer(Trainee):
    form = "optimizer"

    def __init__(self, name: str, target: type) -> None:
        super().__init__(name, target)
        self._spellings = spellings(target)

    @cached_property
    def _closure_arguments(self) -> list[inspect.Parameter]:
        return list(inspect.signature(self.target.step).parameters.values())[1:]

    @cached_property
    def _no_closure(self) -> list[None]:
        """What to pass to step(), since a closure argument may lack its default."""
        given = self._closure_arguments
        return [
            None for each in given if each.default is each.empty and each.kind == each.POSITIONAL_OR_KEYWORD
        ]

    def spelled(self, settings: Keywords) -> Keywords:
        """The settings under the constructor's own names."""
        given = with_tuples(settings)
        if "betas" in given and "betas" not in self._spellings:
            given["beta1"], given["beta2"] = given.pop("betas")
        return {self._spellings[name]: value for name, value in given.items()}

    def params_keyword(self) -> str:
        return self._spellings.get("params", "")

    def _build(self, params: Any, settings: Keywords) -> Any:
        if keyword := self.params_keyword():
            return self.target(**{keyword: params}, **self.spelled(settings))
        return self.target(params, **self.spelled(settings))

    def _updater(self, start: Tensor, settings: Keywords) -> Callable[[Tensor], Tensor]:
        p = Parameter(start)
        optimizer, shape = self._build([p], settings), p.shape

        def update(gradient: Tensor) -> Tensor:
            p.grad = gradient
            optimizer.step(*self._no_closure)
            if p.shape != shape:
                raise Rejected(f"step() changed a parameter's shape from {tuple(shape)}.", self.target)
            return p

        self._latest = optimizer
        return update

    def train(
        self, start: Any, gradients: Any, settings: Keywords, dtype: str | None, layout: str
    ) -> dict[str, Any]:
        def work(dtype: torch.dtype) -> dict[str, Any]:
            update = self._updater(to_tensor(start, dtype, layout), settings)
            history = []
            for gradient in to_tensor(gradients, dtype, layout if start.ndim > 1 else "").unbind():
                p = update(gradient)
                history.append(p.detach().clone())
                if p.dtype != dtype:
                    raise Rejected(f"step() changed a parameter's dtype to {dtype_name(p)}.", self.target)
            return {"parameters": to_array(torch.stack(history)), "moments": [], "dtypes": [dtype_name(p)]}

        trace: dict[str, Any] = self._in_dtype(dtype, work)
        return trace

    def stored_tensors(self, start: Any, gradients: Any, settings: Keywords) -> list[Any]:
        """The history of each state entry shaped like the parameter. For feedback, never for points."""
        dtype = self._dtype(settings)
        update, history = self._updater(to_tensor(start, dtype), settings), []
        for gradient in gradients:
            p = update(to_tensor(gradient, dtype))
            state = self._latest.state[p].values()
            history.append(
                [to_array(each) for each in state if isinstance(each, Tensor) and each.shape == p.shape]
            )
        return [np.stack(entry) for entry in zip(*history, strict=False)]

    def train_groups(
        self,
        starts: Any,
        gradients: list[list[Any]],
        settings: Keywords,
        groups: list[Keywords],
        changes: list[Keywords],
        resume_after: int | None,
    ) -> Any:
        """Train several parameters. Returns their values, and their gradients, after each step."""
        dtype = self._dtype(settings)
        params = [Parameter(to_tensor(start, dtype)) for start in starts]

        def build() -> Any:
            # A group's settings go in under both spellings, so that a renamed argument costs nothing here.
            own = [with_tuples(group) | self.spelled(group) for group in groups]
            grouped = [{"params": [p], **group} for p, group in zip(params, own, strict=False)]
            return self._build(grouped or iter(params), settings)  # model.parameters() is an iterator

        optimizer, history = build(), []
        for done, (row, change) in enumerate(zip(gradients, changes, strict=True)):
            if done == resume_after:
                saved = copy.deepcopy(optimizer.state_dict())
                params = [Parameter(p.detach().clone()) for p in params]
                optimizer = build()
                optimizer.load_state_dict(saved)
            for group in optimizer.param_groups:  # a scheduler knows only these names
                if "lr" in change:
                    group.setdefault("initial_lr", group.get("lr"))
                group.update(change | self.spelled({name: change[name] for name in change.keys() - {"lr"}}))
            for p, values in zip(params, row, strict=True):
                gradient = None if values is None else to_tensor(values, dtype)
                # As after zero_grad(set_to_none=False), the same tensor holds the next gradient.
                p.grad = gradient if gradient is None or p.grad is None else p.grad.copy_(gradient)
            optimizer.step(*self._no_closure)
            after = [torch.full_like(p, torch.nan) if p.grad is None else p.grad for p in params]
            history.append(torch.stack([torch.stack(list(params)), torch.stack(after)]).detach())
        return to_array(torch.stack(history, dim=1))

    def decay_jacobian(self, start: Any, settings: Keywords) -> Any:
        """By differences, which are exact for a linear map."""
        points = [start, *(start + np.eye(len(start)))]
        base, *moved = (
            self.train(point, 0 * point[None], settings, None, "")["parameters"][0] for point in points
        )
        return (np.stack(moved) - base).T

    def borrowed_work(self, start: Any, settings: Keywords) -> list[str]:
        inherited = [f"torch.optim.{cls.__name__}" for cls in self.target.__mro__ if is_pytorchs(cls)]
        return inherited or super().borrowed_work(start, settings)

    def accepts(self, candidates: list[Keywords]) -> list[bool]:
        """For each set of settings, whether the constructor gets by without a ValueError."""
        return [self._accepts(settings) for settings in candidates]

    def _accepts(self, settings: Keywords) -> bool:
        try:
            self._build([Parameter(torch.ones(1))], settings)
        except ValueError:
            return False
        return True

    def closure_use(self, settings: Keywords) -> dict[str, Any]:
        p, loss, grad_modes = Parameter(torch.ones(1)), torch.ones(()), []

        def closure() -> Tensor:
            grad_modes.append(torch.is_grad_enabled())
            p.grad = torch.ones(1)
            return loss

        optimizer, taken = self._build([p], settings), bool(self._closure_arguments)
        p.grad = torch.ones(1)
        without = optimizer.step(*self._no_closure)
        returned = optimizer.step(closure) if taken else None
        return {"taken": taken, "grad_modes": grad_modes, "returned": returned is loss and without is None}

    def trains_added_group(self, settings: Keywords) -> bool:
        optimizer, late = self._build([Parameter(torch.ones(1))], settings), Parameter(torch.ones(1))
        optimizer.add_param_group({"params": [late]})
        for group in optimizer.param_groups:
            group["params"][0].grad = torch.ones(1)
        optimizer.step(*self._no_closure)
        return late.item() != 1

    def keeps_storage(self, settings: Keywords) -> bool:
        start = torch.ones(1)
        return self._updater(start, settings)(torch.ones(1)).data_ptr() == start.data_ptr()
