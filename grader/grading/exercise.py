"""What an exercise hands to the engine: tiers, checks, and optional aids for feedback."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from grader.grading.learner import Array, Learner
from grader.grading.report import Counterexample


@dataclass(frozen=True)
class Tier:
    id: str
    name: str
    weight: float


@dataclass(frozen=True)
class Check:
    id: str
    title: str
    hint: str
    tier: Tier
    run: Callable[[Learner], None]
    form: str | None
    gate: bool
    remark_in: str | None
    chaotic: bool


def check(
    tier: Tier,
    *,
    form: str | None = None,
    gate: bool = False,
    remark_in: str | None = None,
    chaotic: bool = False,
) -> Callable[[Callable[[Learner], None]], Check]:
    """Make a function a check. Its name is the id; its docstring is the title, then the hint.

    `form` limits it to one form. A `gate` earns nothing, and nothing else runs unless it passes.
    In the form `remark_in`, failing it costs no points. Diagnosis ignores a `chaotic` check, in which
    rounding can decide whether wrong code passes.
    """

    def decorate(function: Callable[[Learner], None]) -> Check:
        title, hint = title_and_hint(inspect.getdoc(function) or function.__name__)
        return Check(function.__name__, title, hint, tier, function, form, gate, remark_in, chaotic)

    return decorate


def title_and_hint(docstring: str) -> tuple[str, str]:
    title, _, hint = docstring.strip().partition("\n\n")
    return " ".join(title.split()), " ".join(hint.split())


@dataclass(frozen=True)
class Search:
    """A family of checks, in which the audit looks for one that kills a surviving mutant."""

    expectation: Callable[..., None]  # takes a Learner, then keywords
    arguments: Mapping[str, Any]  # a Hypothesis strategy for each keyword
    tier: Tier
    tries: int = 300


@dataclass(frozen=True)
class Exercise:
    title: str
    filename: str  # what learners call their file
    tiers: tuple[Tier, ...]
    # A short run on inputs drawn from learner.rng, one row a step. Diagnosis compares mistakes by it.
    probe: Callable[[Learner], Array]
    forms: tuple[str, ...] = ("function",)
    # Ids of checks whose failure is the likely cause of any others, and so is shown first.
    basics: tuple[str, ...] = ()
    # Matches the text of a file that holds a solution, to pick it out of a folder or a notebook.
    recognise: str | None = None
    # For a form with several right answers: their descriptions by name, the default first.
    conventions: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    # The nearest convention, and whether it matches exactly.
    nearest_convention: Callable[[Learner], tuple[str, bool]] | None = None
    localise: Callable[[Learner], str | None] | None = None
    counterexamples: Callable[[Learner], Iterable[tuple[str, Counterexample]]] | None = None
    searches: Callable[[str], Iterable[Search]] | None = None
