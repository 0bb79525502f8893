"""Name a submission's mistakes by finding mutants that behave as it does.

Mistakes that show in the probe are found by search, smallest combination first. Those that are silent
there are found through the checks that still fail differently. A name needs evidence on both sides: the
mutants must reproduce a failure, and must fail no check that the submission passes.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby

import numpy as np

from grader.grading.catalogue import Mutant
from grader.grading.judge import Outcome
from grader.grading.learner import Array, Learner
from grader.grading.likeness import differences, distances, failures
from grader.grading.report import Mistake
from grader.grading.rubric import Rubric
from grader.grading.workbench import Candidate, Workbench

_MOST_MISTAKES = 4
_NEAREST_KEPT = 4


@dataclass(frozen=True)
class Diagnosis:
    mistakes: list[Mistake] = field(default_factory=list)
    explains_probe: bool = False
    convention: str | None = None  # if the explanations agree on one
    # A failure, and the counterexamples, that the first mistake causes by itself.
    lead_check: str | None = None
    examples: list[str] = field(default_factory=list)


class Diagnoser:
    def __init__(self, bench: Workbench, rubric: Rubric, learner: Learner, outcomes: list[Outcome]) -> None:
        self._bench, self._held_to = bench, learner.convention
        telling = [outcome for outcome in outcomes if not outcome.check.chaotic]
        self._passed = [outcome for outcome in telling if outcome.passed]
        self._failed = [outcome for outcome in telling if not outcome.passed]
        self._first_tier = [each for each in self._failed if each.check.tier == rubric.exercise.tiers[0]]
        self._right = [Candidate(learner.form, convention) for convention in rubric.conventions(learner.form)]
        self._visible, self._silent = bench.visible_and_silent(learner.form)

    def diagnose(self, fixed: Array, fresh: Array) -> Diagnosis:
        for matches in self._probe_matches(fixed, fresh):
            if explanations := self._best(matches, self._failed):
                return self._named(explanations, explains_probe=True)
        # With the maths unexplained, only the first tier's failures say anything about other mistakes.
        return self._named(self._best(self._right[:1], self._first_tier), explains_probe=False)

    def _probe_matches(self, fixed: Array, fresh: Array) -> Iterator[list[Candidate]]:
        """Round by round, the candidates that reproduce the probe, on fresh inputs too."""
        probe = self._bench.probe

        def gaps(level: list[Candidate]) -> Array:
            return distances([probe(candidate, False) for candidate in level], fixed)

        def matches(level: list[Candidate]) -> list[Candidate]:
            near = [level[index] for index in np.flatnonzero(gaps(level) == 0)]
            return [candidate for candidate in near if distances([probe(candidate, True)], fresh)[0] == 0]

        def matches_and_ties(level: list[Candidate]) -> list[Candidate]:
            """A partial search may pass over a rival, so each member of a match is also swapped out."""
            return matches(grown([each.minus(mutant) for each in matches(level) for mutant in each.mutants]))

        def nearest(level: list[Candidate], count: int = _NEAREST_KEPT) -> list[Candidate]:
            level = list(dict.fromkeys(level))
            return [level[index] for index in np.argsort(gaps(level), kind="stable")[:count]]

        def grown(level: list[Candidate]) -> list[Candidate]:
            return list(dict.fromkeys(more for each in level for more in self._extended(each, self._visible)))

        yield matches(self._right)
        yield matches(singles := grown(self._right))
        # Most pairs grow from one of the nearest singles. Failing that, every pair is tried under the
        # likeliest convention, and the nearest of those under the others.
        yield matches_and_ties(level := grown(nearest(singles)))
        likeliest = {each.convention for each in nearest(level, 1)}
        level += grown([each for each in singles if each.convention in likeliest])
        for pair in nearest(level, 4 * _NEAREST_KEPT):
            level += [pair._replace(convention=right.convention) for right in self._right]
        yield matches_and_ties(level)
        for _ in range(2, _MOST_MISTAKES):
            yield matches_and_ties(level := grown(nearest(level)))

    def _best(self, starts: list[Candidate], failed: list[Outcome]) -> list[Candidate]:
        """The sound explanations that leave least unexplained and, of those, the smallest."""
        completed = (
            self._trimmed(full, failed) for start in starts for full in self._completed(start, failed)
        )
        ranks = {
            each: (self._unexplained(each, failed), len(each.mutants))
            for each in dict.fromkeys(completed)
            if not each.mutants or self._is_sound(each, failed)
        }
        return [each for each, rank in ranks.items() if rank == min(ranks.values())]

    def _completed(self, candidate: Candidate, failed: list[Outcome]) -> list[Candidate]:
        """Add silent mistakes for as long as one explains more."""
        remaining = [each for each in failed if self._unexplained(candidate, [each])]
        left = {candidate: self._unexplained(candidate, remaining)}
        for _, mutants in groupby(self._silent, self._bench.breadth):
            if min(left.values()):  # mistakes in the maths come first, and often leave nothing to explain
                left |= {
                    more: self._unexplained(more, remaining) for more in self._extended(candidate, mutants)
                }
        better = {more: count for more, count in left.items() if count < left[candidate] and self._fits(more)}
        best = [more for more, count in better.items() if count == min(better.values())]
        return [full for more in best for full in self._completed(more, failed)] or [candidate]

    def _trimmed(self, candidate: Candidate, failed: list[Outcome]) -> Candidate:
        """Keep a silent mistake only if the submission shows every effect that it has."""

        def is_shown(mutant: Mutant) -> bool:
            effects = 0
            for ours in failed:
                with_it, without = (
                    self._outcome(candidate, ours),
                    self._outcome(candidate.minus(mutant), ours),
                )
                changed = differences(with_it, without) if with_it else set()
                if changed & differences(ours, with_it):
                    return False
                effects += len(changed)
            return effects > 0

        for mutant in candidate.mutants:
            if mutant in self._silent and not is_shown(mutant):
                return self._trimmed(candidate.minus(mutant), failed)
        return candidate

    def _extended(self, candidate: Candidate, mutants: Iterable[Mutant]) -> Iterator[Candidate]:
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

    def _outcome(self, candidate: Candidate, ours: Outcome) -> Outcome | None:
        return self._bench.outcome(candidate, ours.check, self._held_to)

    def _unexplained(self, candidate: Candidate, failed: list[Outcome]) -> int:
        return sum(len(differences(ours, self._outcome(candidate, ours))) for ours in failed)

    def _fits(self, candidate: Candidate) -> bool:
        return not any(differences(ours, self._outcome(candidate, ours)) for ours in self._passed)

    def _is_sound(self, candidate: Candidate, failed: list[Outcome]) -> bool:
        reproduces = any(
            failures(ours) - differences(ours, self._outcome(candidate, ours)) for ours in failed
        )
        return reproduces and self._fits(candidate)

    def _named(self, explanations: list[Candidate], explains_probe: bool) -> Diagnosis:
        sets = {frozenset(each.mutants) for each in explanations}
        mutants = sorted(
            frozenset().union(*sets),
            key=lambda mutant: (any(mutant not in each for each in sets), mutant in self._silent, mutant.id),
        )
        if not mutants:
            return Diagnosis(explains_probe=explains_probe)
        mistakes = []
        for mutant in mutants:
            companions = frozenset.intersection(*(each for each in sets if mutant in each))
            rivals = {other for each in sets if mutant not in each for other in each} - companions
            mistakes.append(Mistake(mutant.id, mutant.title, mutant.hint, sorted(each.id for each in rivals)))
        lead = explanations[0]._replace(mutants=(mutants[0],))
        caused = (
            ours.check.id for ours in self._failed if (its := self._outcome(lead, ours)) and its.failure
        )
        conventions = {each.convention for each in explanations}
        convention = lead.convention if explains_probe and len(conventions) == 1 else None
        examples = self._bench.counterexample_names(lead)
        return Diagnosis(mistakes, explains_probe, convention, next(caused, None), examples)
