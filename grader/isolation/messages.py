"""Everything that passes between the judge and a child."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from grader.text import one_line

Amount = Annotated[int, Meta(gt=0, le=1_000_000)]
Seconds = Annotated[float, Meta(gt=0, le=86_400)]


class Limits(Struct, frozen=True, forbid_unknown_fields=True):
    cpu_seconds: Seconds = 8
    wall_seconds: Seconds = 9  # not counting time spent queueing for a busy processor
    memory_mb: Amount = 1024  # on top of torch itself
    output_kb: Amount = 16_384
    reply_kb: Amount = 2048
    source_kb: Amount = 8192

    def exceeded(self, name: str) -> str:
        what = {
            "cpu_seconds": "used too much processor time. Is there an endless loop?",
            "wall_seconds": "ran out of time. Is it waiting for something, or in an endless loop?",
            "memory_mb": "asked for too much memory.",
            "output_kb": "printed too much output.",
            "reply_kb": "returned too much data.",
            "source_kb": "is too large.",
        }[name]
        return f"Your code {what} (Limit: {name} = {getattr(self, name):g}.)"


class Job(Struct, frozen=True):
    """The first message to a child: the restrictions to put on itself."""

    limits: Limits
    readable: bytes
    trusted: bool = False  # a mutant written as steps, which has to import the reference
    run_as: str | None = None


class Isolation(Struct, frozen=True):
    """The child's first reply, sent before it has seen any learner code."""

    confined: bool
    process: Literal["fork", "fresh"]
    landlock_abi: int
    seccomp: bool
    user: str | None = None


class Source(Struct, frozen=True):
    path: bytes
    code: bytes
    folder: bytes | None = None  # set when the file may import its neighbours


class Location(Struct):
    file: str
    line: Annotated[int, Meta(ge=0, le=10_000_000)]
    code: str = ""
    cell: Annotated[int, Meta(ge=0, le=10_000_000)] | None = None

    def __post_init__(self) -> None:
        self.file, self.code = one_line(self.file, 200), one_line(self.code, 200)

    def __str__(self) -> str:
        return f"{self.file}, cell {self.cell}, line {self.line}" if self.cell else f"{self.file}:{self.line}"


class Fault(Struct):
    """Why learner code gave no answer."""

    kind: Literal["rejected", "unfinished", "exception", "crash", "limit"]
    message: str
    location: Location | None = None

    def __post_init__(self) -> None:
        self.message = one_line(self.message)

    @property
    def timed_out(self) -> bool:
        return self.kind == "limit" and "_seconds" in self.message

    def __str__(self) -> str:
        return f"{self.location}: {self.message}" if self.location else self.message


class Loaded(Struct):
    """What the driver found to grade."""

    form: str
    name: str
    location: Location | None = None
    ignored: Fault | None = None  # in a notebook cell that comes after the solution

    def __post_init__(self) -> None:
        # The name goes into code that people paste.
        self.name = self.name[:80] if self.name.isidentifier() else "solution"


class Overrides(Struct, frozen=True):
    """What a mutant written as steps changes."""

    forms: list[str]
    replaced: frozenset[str]  # steps overridden without super(): two mutants cannot share one


class Request(Struct, frozen=True):
    action: str
    arguments: dict[str, Any]


class Reply(Struct, frozen=True):
    value: Any = None
    fault: Fault | None = None
    more: bool = False
