"""Expectations about an optimizer that trains several parameters."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from grader.adamw.runs import Run, Trace, expect_same, train
from grader.adamw.steps import Settings
from grader.grading.learner import Array, Learner


@dataclass(frozen=True)
class Trained:
    parameters: Array  # by step, then by parameter
    gradients: Array  # as they were left after each step

    def trace(self, parameter: int, steps: Any = slice(None)) -> Trace:
        return Trace(self.parameters[steps, parameter])


def train_together(
    learner: Learner,
    runs: Sequence[Run],
    *,
    groups: Sequence[dict[str, Any]] = (),
    changes: Sequence[dict[str, float]] = (),
    resume_after: int | None = None,
) -> Trained:
    """One optimizer, built with the first run's settings, over every run's parameter.

    `groups` puts each parameter in a group with those settings, and `changes` are made to every group
    before each step. A gradient row of NaN stands for None.
    """
    gradients = np.stack([run.gradients for run in runs], axis=1)
    reply = learner.ask(
        "train_groups",
        Array,
        starts=[run.start for run in runs],
        gradients=[[None if np.isnan(each).all() else each for each in row] for row in gradients],
        settings=runs[0].settings.keywords(),
        groups=list(groups),
        changes=list(changes) or [{}] * len(gradients),
        resume_after=resume_after,
    )
    learner.expect(reply.shape == (2, *gradients.shape), "The parameters have the wrong shape")
    return Trained(*reply)


def expect_as_if_alone(learner: Learner, runs: Sequence[Run], groups: Sequence[dict[str, Any]] = ()) -> None:
    """Each parameter trains as it does in an optimizer of its own, on the steps where it has a gradient."""
    together = train_together(learner, runs, groups=groups)
    for index, run in enumerate(runs):
        present = ~np.isnan(run.gradients).all(axis=1)
        settings = Settings.from_keywords(run.settings.keywords() | (groups[index] if groups else {}))
        alone = replace(run, gradients=run.gradients[present], settings=settings)
        expect_same(learner, alone, together.trace(index, present), train(learner, alone))


def without_gradient(run: Run, steps: list[int]) -> Run:
    gradients = run.gradients.copy()
    gradients[steps] = np.nan
    return replace(run, gradients=gradients)
