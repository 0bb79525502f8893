"""The child's side of the exercise: find the learner's code, call it, and report what it did."""

from typing import Any

from grader.adamw.driver.discovery import SETTINGS, find_optimizer
from grader.adamw.driver.function import Function
from grader.adamw.driver.optimizer import Optimizer
from grader.isolation.driver import Subject, find_function
from grader.isolation.faults import Rejected

_FUNCTION = "adamw_step"


def find(namespace: dict[str, Any], form: str | None) -> Subject:
    if form == "optimizer" or (form is None and not _has_function_form(namespace)):
        if found := find_optimizer(namespace):
            return Optimizer(*found)
        if form:
            raise Rejected("Your file has no subclass of torch.optim.Optimizer, and that form is required.")
    return Function(_FUNCTION, find_function(namespace, _FUNCTION, 5, SETTINGS))


def _has_function_form(namespace: dict[str, Any]) -> bool:
    """An untouched starter does not count, nor does a class's helper that happens to have the name."""
    try:
        code = getattr(find_function(namespace, _FUNCTION, 5, SETTINGS), "__code__", None)
    except Rejected:
        return False
    return code is None or code.co_names != ("NotImplementedError",)
