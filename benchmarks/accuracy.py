"""Measure verdicts over many seeds, and diagnosis on files that the catalogue has not seen.

Usage: python benchmarks/accuracy.py [seeds] [diagnosis]
"""

import itertools
import sys
import tempfile
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

from grader.grading.pool import map_on_all_cores
from grader.grading.session import Session
from grader.options import DEFAULT_EXERCISE, Options

sys.path.insert(1, str(Path(__file__).resolve().parents[1] / "tests"))
import learners

SEEDS = 200


def under_seed(session, seed):
    session.rubric.options = replace(session.rubric.options, seed=seed)
    results = {}
    for path in DEFAULT_EXERCISE.glob("solutions/*.py"):
        exam = session.examine(session.read(path), None, "audit")
        error = max(outcome.worst_error for outcome in exam.required)
        results["right", path.stem] = not (exam.failed or exam.problem), error
    for mutant in session.rubric.catalogue:
        exam = session.examine(mutant.submission, None, "kill")
        results["wrong", mutant.id] = not (exam.failed or exam.problem), 0
    return results


def seeds(session):
    verdicts, worst = defaultdict(Counter), 0
    for _, results in map_on_all_cores(session, under_seed, range(SEEDS)):
        for (kind, _), (passed, error) in results.items():
            verdicts[kind]["passed" if passed else "failed"] += 1
            worst = max(worst, error)
    for kind, counts in verdicts.items():
        print(f"{kind} solutions over {SEEDS} seeds: {dict(counts)}")
    print(f"worst error of a right solution: {worst:.2f} of the tolerance")


def diagnose(session, source):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "adamw.py")
        path.write_text(source)
        report = session.grade(path)
    return {mistake.id: bool(mistake.tied_with) for mistake in report.diagnosis}


def diagnosis(session):
    conventions = list(learners.CONVENTIONS.values())
    cases = {}
    for form, own in ((learners.function, learners.CONTRACT), (learners.optimizer, learners.PROTOCOL)):
        names = [*learners.MATHS, *own]
        pairs = [pair for pair in itertools.combinations(names, 2) if learners.can_combine(*pair)]
        singles = [(name,) for name in names for _ in range(12 if form is learners.optimizer else 3)]
        for number, mistakes in enumerate(singles + pairs):
            convention = conventions[number % 4] if form is learners.optimizer else {}
            cases[form(*mistakes, style=number % 3, **convention)] = form.__name__, mistakes
    counts = defaultdict(Counter)
    for source, named in map_on_all_cores(session, diagnose, list(cases)):
        form, mistakes = cases[source]
        others = [is_tied for name, is_tied in named.items() if name not in mistakes]
        if others:
            result = "tied" if all(others) else "another name"
        else:
            result = "exact" if len(named) == len(mistakes) else "one name" if named else "no name"
        counts[form, len(mistakes)][result] += 1
        if result != "exact":
            print(f"  {form} {' + '.join(mistakes)}: {result}: {', '.join(sorted(named))}")
    for (form, size), results in sorted(counts.items()):
        print(f"{form}, {size} at a time: {dict(results)}, {results['exact'] / results.total():.1%} exact")


if __name__ == "__main__":
    with Session(Options()) as session:
        for name in sys.argv[1:] or ["seeds", "diagnosis"]:
            {"seeds": seeds, "diagnosis": diagnosis}[name](session)
