"""What mutants subclass: `Reference` for the maths of both forms, or one form's class for its protocol."""

from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor

from grader.adamw.steps import CONVENTIONS, DecayAfterUpdate, FoldedEps, Reference, Settings

__all__ = [
    "CONVENTIONS",
    "FORMS",
    "DecayAfterUpdate",
    "FoldedEps",
    "FunctionForm",
    "Group",
    "OptimizerForm",
    "Reference",
    "Settings",
    "Tensor",
]

Group = dict[str, Any]


class FunctionForm(Reference):
    def defaults(self) -> Settings:
        return Settings()

    def call(self, p: Tensor, g: Tensor, m: Tensor, v: Tensor, step: int, settings: Settings) -> Any:
        return self.update(p, g, m, v, step, settings)

    @classmethod
    def submission(cls) -> dict[str, Any]:
        steps = cls()
        defaults = steps.defaults().keywords()

        def adamw_step(p: Tensor, g: Tensor, m: Tensor, v: Tensor, step: int, **given: Any) -> Any:
            return steps.call(p, g, m, v, step, Settings.from_keywords(defaults | given))

        return {"adamw_step": adamw_step}


class OptimizerForm(Reference, torch.optim.Optimizer):
    def __init__(self, params: Any, **given: Any) -> None:
        defaults = Settings().keywords() | given
        self.validate(Settings.from_keywords(defaults))
        super().__init__(params, defaults)

    def validate(self, settings: Settings) -> None:
        if min(settings) < 0 or max(settings.beta1, settings.beta2) >= 1:
            raise ValueError(f"invalid settings: {settings}")

    def groups(self) -> Iterable[Group]:
        return self.param_groups

    def trainable(self, group: Group) -> Iterable[Tensor]:
        return [p for p in group["params"] if p.grad is not None]

    def settings_of(self, group: Group) -> Settings:
        return Settings.from_keywords(group)

    def moments_of(self, p: Tensor) -> dict[str, Any]:
        """The dictionary that holds this parameter's m and v."""
        state: dict[str, Any] = self.state[p]
        return state

    def count_step(self, p: Tensor) -> int:
        step: int = self.state[p].get("step", 0) + 1
        self.state[p]["step"] = step
        return step

    def train(self, p: Tensor, settings: Settings) -> None:
        state = self.moments_of(p)
        if "m" not in state:
            state.update(m=torch.zeros_like(p), v=torch.zeros_like(p))
        new_p, state["m"], state["v"] = self.update(
            p, p.grad, state["m"], state["v"], self.count_step(p), settings
        )
        p.copy_(new_p)

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        loss = closure() if closure else None
        with torch.no_grad():
            for group in self.groups():
                for p in self.trainable(group):
                    self.train(p, self.settings_of(group))
        return loss

    @classmethod
    def submission(cls) -> dict[str, Any]:
        return {"AdamW": cls}


FORMS = {"function": FunctionForm, "optimizer": OptimizerForm}
