"""Grade AdamW submissions: `grader.grade(path) -> Report`."""

from typing import TYPE_CHECKING, Any

from grader.errors import GraderFailure, UsageError

if TYPE_CHECKING:
    from grader.api import Report, grade

__all__ = ["GraderFailure", "Report", "UsageError", "grade"]


def __getattr__(name: str) -> Any:
    # Lazy, because pytest imports this package in every run, and so does the fork server.
    if name in ("Report", "grade"):
        from grader import api

        return getattr(api, name)
    raise AttributeError(f"module 'grader' has no attribute '{name}'")
