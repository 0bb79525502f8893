"""What a caller asks for. This module is light, so that torch can start loading first."""

import os
from dataclasses import dataclass, field
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
DEFAULT_EXERCISE = PACKAGE / "adamw"


def new_seed() -> int:
    return int.from_bytes(os.urandom(4))


@dataclass(frozen=True)
class Options:
    exercise: Path = DEFAULT_EXERCISE
    config: Path | None = None
    checks: Path | None = None
    mutants: Path | None = None
    form: str | None = None
    tiers: tuple[str, ...] = ()
    seed: int = field(default_factory=new_seed)
    must_confine: bool = False
    run_as: str | None = None


def in_ci() -> bool:
    """Whether this is a CI job, where the code being graded is somebody else's."""
    return any(
        os.environ.get(name, "").lower() not in ("", "0", "false") for name in ("CI", "GITHUB_ACTIONS")
    )
