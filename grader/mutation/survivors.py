"""Find a small input that tells a surviving mutant from the reference, and write it as a check."""

import contextlib
import random
import tempfile
from typing import Any

import numpy as np

from grader.grading.catalogue import Mutant
from grader.grading.exercise import Search
from grader.grading.learner import Failure, Learner
from grader.grading.session import Session
from grader.grading.workbench import Candidate, Workbench
from grader.isolation.sandbox import Faulted

_CHECK = '''\
# Paste this into a new file in the exercise's checks folder, or into one that you pass to --checks.
from {search.expectation.__module__} import {search.expectation.__name__}
from grader.grading.exercise import Tier, check


@check({search.tier!r}, form={form!r})
def kills_{name}_as_{form}(learner):
    """The update is right for a case that the other checks miss."""
    {search.expectation.__name__}(
        learner,
{arguments}
    )
'''


def suggest_check(session: Session, mutant: Mutant, form: str) -> str:
    searches = session.rubric.exercise.searches
    if searches is None:
        return "# This exercise defines no searches, so write a check for it yourself."
    reference = Candidate(form, session.rubric.conventions(form)[0])
    for search in searches(form):
        if (
            case := _smallest_difference(session.workbench, search, reference, reference.plus(mutant))
        ) is not None:
            arguments = "\n".join(f"        {name}={case[name]!r}," for name in search.arguments)
            name = "".join(letter if letter.isalnum() else "_" for letter in mutant.id.lower())
            return _CHECK.format(search=search, form=form, name=name, arguments=arguments)
    return f"# In the {form} form it looks equivalent: no difference turned up in the ranges searched."


def _smallest_difference(
    bench: Workbench, search: Search, reference: Candidate, mutant: Candidate
) -> dict[str, Any] | None:
    import hypothesis

    def passes(candidate: Candidate, case: dict[str, Any]) -> bool:
        def attempt(learner: Learner) -> bool:
            with contextlib.suppress(Failure, Faulted), np.errstate(all="ignore"):
                search.expectation(learner, **case)
                return True
            return False

        return bool(bench.run(candidate, attempt))

    with tempfile.TemporaryDirectory() as caches, contextlib.suppress(hypothesis.errors.NoSuchExample):
        hypothesis.configuration.set_hypothesis_home_dir(caches)  # or it litters the working directory
        return hypothesis.find(
            hypothesis.strategies.fixed_dictionaries(dict(search.arguments)),
            lambda case: not passes(mutant, case) and passes(reference, case),
            settings=hypothesis.settings(
                max_examples=search.tries,
                phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
                deadline=None,
                database=None,
            ),
            random=random.Random(0),
        )
    return None
