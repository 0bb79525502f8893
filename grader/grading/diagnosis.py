"""Name a submission's mistakes by finding mutants that behave as it does.

Mistakes that show in the probe are found by search, smallest combination first. The others are then
found through the checks that still fail differently. A name needs evidence on both sides: the mutant
must reproduce a failure, and must fail nothing that the submission passes.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from grader.grading.catalogue import Mutant
from grader.grading.judge import Outcome
from grader.grading.learner import Array
from grader.grading.report import Mistake
from grader.grading.rubric import Rubric
from grader.grading.workbench import Candidate, Workbench

_PROBE_TOLERANCE = 2e-5  # of each column's largest value; float32 arithmetic stays well inside
_MOST_MISTAKES = 4
_SEARCHED_IN_FULL = 2  # larger combinations grow only from the nearest smaller ones
_NEAREST_KEPT = 6
_FAR = 1e9


@dataclass(frozen=True)
class Diagnosis:
    mistakes: list[Mistake]
    lead: Candidate | None  # the first mistake on its own
    explains_probe: bool


class Diagnoser:
    def __init__(self, bench: Workbench, rubric: Rubric, form: str, outcomes: list[Outcome]) -> None:
        self._bench = bench
        self._rubric = rubric
        self._passed = [outcome for outcome in outcomes if outcome.passed]
        self._failed = [outcome for outcome in outcomes if not outcome.passed]
        self._right = [Candidate(form, convention) for convention in rubric.conventions(form)]
        self._visible: list[Mutant] = []
        self._silent: list[Mutant] = []
        whole_files = [mutant for mutant in rubric.catalogue if not mutant.submission.is_steps]
        for mutant in [*(each for each, its in bench.overrides.items() if form in its.forms), *whole_files]:
            values = bench.probe(self._right[0].plus(mutant), False)
            if values is not None:
                same_as = list(self._distances(self._right, values, False) == 0)
                if same_as[0]:
                    self._silent.append(mutant)
                elif not any(same_as):  # or it is an accepted convention
                    self._visible.append(mutant)

    def diagnose(self, fixed: Array, fresh: Array) -> Diagnosis:
        found = self._search(fixed, fresh)
        explanations = [
            full for each in found or self._right[:1] for full in self._completed(each, bool(found))
        ]
        fewest = min(len(each.mutants) for each in explanations)
        sets = {frozenset(each.mutants) for each in explanations if len(each.mutants) == fewest}
        named = frozenset().union(*sets)
        mutants = sorted(named, key=lambda mutant: (mutant in self._silent, mutant.id))
        mistakes = []
        for mutant in mutants:
            companions = frozenset.intersection(*(each for each in sets if mutant in each))
            rivals = {other for each in sets if mutant not in each for other in each} - companions
            mistakes.append(Mistake(mutant.id, mutant.title, mutant.hint, sorted(each.id for each in rivals)))
        lead = explanations[0]._replace(mutants=(mutants[0],)) if mutants else None
        return Diagnosis(mistakes, lead, bool(found))

    def _search(self, fixed: Array, fresh: Array) -> list[Candidate]:
        """Every smallest candidate that reproduces the probe, on fresh inputs too."""
        level = self._right
        for size in range(_MOST_MISTAKES + 1):
            distances = self._distances(level, fixed, False)
            matches = [
                candidate
                for candidate, distance in zip(level, distances, strict=True)
                if distance == 0
                and self._distances([candidate], fresh, True)[0] == 0
                and (
                    size == 0
                    or (self._reproduced(candidate, self._failed) and self._breaks_nothing(candidate))
                )
            ]
            if matches:
                return matches
            if size >= _SEARCHED_IN_FULL:
                level = [level[index] for index in np.argsort(distances)[:_NEAREST_KEPT]]
            level = list(
                dict.fromkeys(more for each in level for more in self._extended(each, self._visible))
            )
        return []

    def _completed(self, candidate: Candidate, explains_probe: bool) -> list[Candidate]:
        """The candidate with the silent mistakes that account for most of the other failures."""
        # With the maths unexplained, only the first tier's failures say anything about other mistakes.
        first_tier = self._rubric.exercise.tiers[0]
        relevant = [each for each in self._failed if explains_probe or each.check.tier == first_tier]
        explained = self._reproduced(candidate, relevant)
        remaining = [each for each in relevant if each not in explained]
        gains = {
            more: len(self._reproduced(more, remaining))
            for more in self._extended(candidate, self._silent if remaining else [])
        }
        gains = {more: gain for more, gain in gains.items() if gain and self._breaks_nothing(more)}
        gains = {more: len(self._reproduced(more, relevant)) - len(explained) for more in gains}
        best = [more for more, gain in gains.items() if gain == max(1, *gains.values())]
        return [full for more in best for full in self._completed(more, explains_probe)] or [candidate]

    def _extended(self, candidate: Candidate, mutants: list[Mutant]) -> Iterator[Candidate]:
        """A whole file cannot be combined, and two mutants cannot replace the same step."""
        overrides = self._bench.overrides
        if len(candidate.mutants) >= _MOST_MISTAKES or any(
            each not in overrides for each in candidate.mutants
        ):
            return
        taken = {step for each in candidate.mutants for step in overrides[each].replaced}
        for mutant in mutants:
            if mutant not in overrides:
                if candidate == self._right[0]:
                    yield candidate.plus(mutant)
            elif mutant not in candidate.mutants and taken.isdisjoint(overrides[mutant].replaced):
                yield candidate.plus(mutant)

    def _distances(self, candidates: list[Candidate], values: Array, fresh: bool) -> Array:
        """Zero for a match; otherwise it grows with how many values differ, and by how much."""
        probes = [self._bench.probe(candidate, fresh) for candidate in candidates]
        unusable = np.full_like(values, _FAR)
        theirs = np.reshape(
            [each if each is not None and each.shape == values.shape else unusable for each in probes],
            (len(probes), *values.shape),
        )
        scale = np.abs(np.nan_to_num(values, posinf=0, neginf=0)).max(axis=0)
        errors = _errors(theirs, values, _PROBE_TOLERANCE * scale)
        return np.log(errors.clip(1, _FAR)).sum(axis=tuple(range(1, errors.ndim)))

    def _reproduced(self, candidate: Candidate, failures: list[Outcome]) -> list[Outcome]:
        return [each for each in failures if _alike(each, self._bench.outcome(candidate, each.check))]

    def _breaks_nothing(self, candidate: Candidate) -> bool:
        outcomes = (self._bench.outcome(candidate, each.check) for each in self._passed)
        return all(outcome and outcome.passed for outcome in outcomes)


def _errors(theirs: Array, ours: Array, tolerance: Array) -> Array:
    """As multiples of the tolerance. NaN matches NaN: it is part of a mistake's behaviour."""
    errors = np.nan_to_num(np.abs(theirs - ours) / (tolerance + 1e-300), nan=_FAR)
    return np.where(np.isfinite(theirs) | np.isfinite(ours), errors, 0)


def _alike(ours: Outcome, theirs: Outcome | None) -> bool:
    """Whether two runs fail a check in the same way."""
    if not (theirs and theirs.failure and ours.failure) or ours.case != theirs.case:
        return False
    if ours.fault and theirs.fault and ours.fault.kind == theirs.fault.kind == "exception":
        return True  # which exception it is depends on how the code is written
    if ours.failure.message != theirs.failure.message:
        return False
    if not (ours.failure.observed and theirs.failure.observed):
        return True
    (values, tolerance), (their_values, _) = ours.failure.observed, theirs.failure.observed
    allowed = np.nan_to_num(tolerance + _PROBE_TOLERANCE * np.abs(values))
    return values.shape == their_values.shape and bool(_errors(their_values, values, allowed).max() <= 1)
