"""Runs beside the learner's code, and reports what it did. It holds no answers."""

from typing import Any

import torch

from grader.isolation.driver import Subject, find_function, to_array


class Function(Subject):
    def train(self, start: Any, gradients: Any, **settings: float) -> Any:
        p, history = torch.tensor(start), []
        velocity = torch.zeros_like(p)
        for gradient in gradients:
            p, velocity = self.target(p, torch.tensor(gradient), velocity, **settings)
            history.append(p.clone())
        return to_array(torch.stack(history))


def find(namespace: dict[str, Any], form: str | None) -> Subject:
    return Function("nesterov_step", find_function(namespace, "nesterov_step", 3, ["lr", "momentum"]))
