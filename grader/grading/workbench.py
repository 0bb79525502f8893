"""Run known mistakes, singly or combined, and remember what they did."""

import contextlib
import time
from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import NamedTuple, TypeVar

from grader.errors import GraderFailure
from grader.grading.catalogue import Mutant
from grader.grading.children import Children
from grader.grading.exercise import Check
from grader.grading.judge import Outcome, run_check, settle_convention
from grader.grading.learner import Array, Failure, Learner
from grader.grading.likeness import distances
from grader.grading.rubric import Rubric
from grader.isolation.messages import Limits, Overrides
from grader.isolation.sandbox import Faulted, Sandbox

T = TypeVar("T")
SEARCH_SEED = 0  # the search's inputs are fixed, so that its results serve every submission
_REMEMBERED = 8000
_SECONDS_PER_CHILD = 2  # of work, which stays well inside a child's limits


class Candidate(NamedTuple):
    """The reference under a convention, with some mistakes; or one whole-file mutant."""

    form: str
    convention: str
    mutants: tuple[Mutant, ...] = ()

    def plus(self, mutant: Mutant) -> "Candidate":
        return self._replace(mutants=tuple(sorted((*self.mutants, mutant), key=lambda each: each.id)))

    def minus(self, mutant: Mutant) -> "Candidate":
        return self._replace(mutants=tuple(each for each in self.mutants if each is not mutant))


def probe(rubric: Rubric, learner: Learner, fresh: bool) -> Array | None:
    """The exercise's probe, on the search's fixed inputs or on fresh ones from the run's seed."""
    try:
        return rubric.exercise.probe(
            learner.begin("fresh probe") if fresh else learner.begin("probe", SEARCH_SEED)
        )
    except (Failure, Faulted):
        return None


class Workbench:
    """No learner's code ever runs here, so what is remembered holds for every submission."""

    def __init__(self, children: Children, rubric: Rubric) -> None:
        self._children = children
        self._rubric = rubric
        self._sandbox: Sandbox | None = None
        self._shown: set[Mutant] = set()
        self._composed: tuple[Candidate, Learner] | None = None
        self._seconds = 0.0
        self.visible_and_silent = lru_cache(self._visible_and_silent)
        self.probe = lru_cache(_REMEMBERED)(self._probe)
        self.outcome = lru_cache(_REMEMBERED)(self._outcome)
        self.counterexample_names = lru_cache(_REMEMBERED)(self._counterexample_names)

    @cached_property
    def overrides(self) -> dict[Mutant, Overrides]:
        """The mutants written as steps. One that does not load is left out; the audit reports it."""
        found = {}
        for mutant in self._rubric.catalogue:
            if mutant.submission.is_steps:
                try:
                    found[mutant] = self._show(self._child(), mutant)
                except Faulted:
                    continue
        return found

    def breadth(self, mutant: Mutant) -> int:
        """How many forms a mutant is written for; 0 for a whole file."""
        return len(self.overrides[mutant].forms) if mutant in self.overrides else 0

    def run(self, candidate: Candidate, work: Callable[[Learner], T]) -> T | None:
        """None if the candidate could not be built, or gave no answer."""
        started = time.monotonic()
        try:
            if candidate.mutants and not (whole := candidate.mutants[0].submission).is_steps:
                with self._children.open(whole) as sandbox:
                    learner = self._children.load(sandbox, whole, candidate.form)
                    settle_convention(learner, self._rubric)
                    return work(learner)
            return work(self._compose(candidate))
        except Faulted:
            return None
        finally:
            self._seconds += time.monotonic() - started

    def close(self) -> None:
        sandbox, self._sandbox = self._sandbox, None
        if sandbox:
            with contextlib.suppress(GraderFailure):  # its server has died, and so has it
                sandbox.close()

    def _child(self) -> Sandbox:
        if self._sandbox is None or self._sandbox.ended or self._seconds > _SECONDS_PER_CHILD:
            self.close()
            self._sandbox = self._children.open_with_reference(Limits())
            self._shown, self._composed, self._seconds = set(), None, 0.0
        return self._sandbox

    def _compose(self, candidate: Candidate) -> Learner:
        sandbox = self._child()
        if self._composed is None or self._composed[0] != candidate:
            self._composed = None
            for mutant in set(candidate.mutants) - self._shown:
                self._show(sandbox, mutant)
            submissions = [mutant.submission for mutant in candidate.mutants]
            self._composed = candidate, self._children.compose(sandbox, submissions, *candidate[:2])
        learner = self._composed[1]
        learner.convention = candidate.convention
        return learner.begin("")

    def _show(self, sandbox: Sandbox, mutant: Mutant) -> Overrides:
        overrides = sandbox.ask("overrides", Overrides, source=mutant.submission.source)
        self._shown.add(mutant)
        return overrides

    def _visible_and_silent(self, form: str) -> tuple[list[Mutant], list[Mutant]]:
        """The form's mutants that change the probe, and those that do not, broadest first."""
        right = [Candidate(form, convention) for convention in self._rubric.conventions(form)]
        visible, silent = [], []
        for mutant in sorted(self._rubric.catalogue, key=self.breadth, reverse=True):
            overrides = self.overrides.get(mutant)
            applies = form in overrides.forms if overrides else not mutant.submission.is_steps
            if applies and (values := self.probe(right[0].plus(mutant), False)) is not None:
                matches = distances([self.probe(each, False) for each in right], values) == 0
                if matches[0]:
                    silent.append(mutant)
                elif not matches.any():  # or it is an accepted convention
                    visible.append(mutant)
        return visible, silent

    def _probe(self, candidate: Candidate, fresh: bool) -> Array | None:
        return self.run(candidate, lambda learner: probe(self._rubric, learner, fresh))

    def _outcome(self, candidate: Candidate, check: Check, held_to: str) -> Outcome | None:
        def work(learner: Learner) -> Outcome:
            learner.convention = held_to
            return run_check(learner, check, thorough=True)

        return self.run(candidate, work)

    def _counterexample_names(self, candidate: Candidate) -> list[str]:
        find = self._rubric.exercise.counterexamples
        return (find and self.run(candidate, lambda learner: list(dict(find(learner))))) or []
