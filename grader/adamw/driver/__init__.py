"""The child's side of the exercise: find the learner's code, call it, and report what it did."""

from typing import Any

from grader.adamw.driver.discovery import SETTINGS, find_optimizer
from grader.adamw.driver.function import Function
from grader.adamw.driver.optimizer import Optimizer
from grader.isolation.driver import Subject, find_function
from grader.isolation.faults import Rejected

_FUNCTION = "adamw_step"


def find(namespace: dict[str, Any], form: str | None) -> Subject:
    if form == "optimizer" or (form is None and _FUNCTION not in namespace):
        if found := find_optimizer(namespace):
            return Optimizer(*found)
        if form:
            raise Rejected("Your file has no subclass of torch.optim.Optimizer, and that form is required.")
    return Function(_FUNCTION, find_function(namespace, _FUNCTION, 5, SETTINGS))
