"""What a check holds: a handle on the code being graded, and ways to state what is expected of it."""

import zlib
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any, NamedTuple, Protocol, TypeAlias, TypeVar

import numpy as np

from grader.grading.report import Evidence, Experiment
from grader.isolation.messages import Loaded
from grader.text import one_line

T = TypeVar("T")
Array: TypeAlias = np.ndarray
_SMALLEST_TOLERANCE = 1e-300


class Channel(Protocol):
    def ask(self, action: str, returns: type[T], /, **arguments: Any) -> T: ...

    def stream(self, action: str, returns: type[T], count: int, /, **arguments: Any) -> Iterator[T]: ...


class Failure(Exception):
    """An expectation was not met. The message holds no expected values; the evidence does."""

    def __init__(self, message: str, evidence: Evidence | None = None) -> None:
        super().__init__(message)
        self.message = one_line(message)
        self.evidence = evidence


class Mismatch(NamedTuple):
    """A comparison that failed. Diagnosis tells mistakes apart by these."""

    failure: Failure
    deviation: Array
    tolerance: Array


class Learner:
    def __init__(self, channel: Channel, loaded: Loaded, seed: int, convention: str = "") -> None:
        self.ask = channel.ask
        self.stream = channel.stream
        self.form = loaded.form
        self.name = loaded.name
        self.location = loaded.location
        self.ignored = loaded.ignored
        self.convention = convention
        self.experiment: Experiment | None = None
        self.seed = seed
        self.begin("")

    def begin(self, topic: str, seed: int | None = None, *, thorough: bool = False) -> "Learner":
        """Start a check. Each has its own random stream, so none depends on which others ran.

        A thorough check goes on after a mismatch, so that one mistake cannot hide another.
        """
        self._thorough = thorough
        self.comparisons: list[Mismatch | None] = []
        self.case = ""  # a check sets this to a phrase such as "with a float16 parameter"
        self.worst_error = 0.0  # as a multiple of the tolerance
        self._entropy = [self.seed if seed is None else seed, zlib.crc32(topic.encode())]
        vars(self).pop("rng", None)
        return self

    @cached_property
    def rng(self) -> np.random.Generator:
        return np.random.default_rng(self._entropy)

    def expect(self, condition: object, problem: str, evidence: Evidence | None = None) -> None:
        if not condition:
            raise Failure(self._in_case(problem), evidence)

    def expect_close(
        self,
        what: str,
        actual: Array,
        expected: Any,
        tolerance: Any,
        inputs: Mapping[str, Any] | None = None,
    ) -> None:
        """Fail at the first element off by more than `tolerance`, showing the `inputs` at that element."""
        if actual.shape != np.shape(expected):
            raise Failure(self._in_case(f"{what} has the wrong shape"))
        errors = np.abs(actual - expected) / (tolerance + _SMALLEST_TOLERANCE)
        worst = float(errors.max())
        if worst <= 1:
            self.worst_error = max(self.worst_error, worst)
            self.comparisons.append(None)
            return
        self.worst_error = max(self.worst_error, float(np.nan_to_num(worst, nan=np.inf, posinf=np.inf)))
        index = np.unravel_index(np.argmin(errors <= 1), actual.shape)

        def at(values: Any) -> str:
            return (
                values if isinstance(values, str) else f"{np.broadcast_to(values, actual.shape)[index]:.8g}"
            )

        problem = (
            "is NaN" if np.isnan(actual[index]) else "is infinite" if np.isinf(actual[index]) else "is wrong"
        )
        evidence = Evidence(
            {name: at(value) for name, value in (inputs or {}).items()}, at(expected), at(actual)
        )
        failure = Failure(self._in_case(f"{what} {problem}"), evidence)
        if not self._thorough:
            raise failure
        self.comparisons.append(Mismatch(failure, actual - expected, np.asarray(tolerance)))

    def _in_case(self, problem: str) -> str:
        return f"{problem} {self.case}".strip() + "."
