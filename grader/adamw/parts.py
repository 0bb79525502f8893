"""Take a learner's update apart: m, v, the adaptive step and the decay."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from grader.adamw.runs import LOUD_EPS, Run, expected_of, steps_of, train
from grader.grading.learner import Array, Learner

FIRST_MOMENT, SECOND_MOMENT = "the first moment m", "the second moment v"
ADAPTIVE_STEP, DECAY, NEW_PARAMETER = "the adaptive step", "the decay", "the new parameter"


class Part(NamedTuple):
    actual: Array
    expected: Array
    tolerance: Array

    @property
    def wrong(self) -> Array:
        return ~(np.abs(self.actual - self.expected) <= self.tolerance)


def observe_parts(learner: Learner, run: Run) -> dict[str, Part]:
    """The adaptive step is what moves a parameter of zero with no decay; the decay is the rest."""
    negligible = run.settings._replace(weight_decay=1e-30)  # some code refuses or replaces a zero
    undecayed = replace(run, start=0 * run.start, settings=negligible)
    trace, bare = train(learner, run), train(learner, undecayed)
    right, right_bare = (
        expected_of(each, its.parameters, steps_of(learner))
        for each, its in ((run, trace), (undecayed, bare))
    )
    parts = {}
    moments = trace.moments or _stored_moments(learner, run, right.moments)
    for index, actual in enumerate(moments):
        part = Part(actual, right.moments[index], right.moment_tolerances[index])
        parts[(FIRST_MOMENT, SECOND_MOMENT)[index]] = part
    before, bare_before = run.before(trace.parameters), undecayed.before(bare.parameters)
    step = Part(bare_before - bare.parameters, bare_before - right_bare.parameters, right_bare.tolerance)
    decay = Part(
        before - trace.parameters - step.actual, before - right.parameters - step.expected, right.tolerance
    )
    new_p = Part(trace.parameters, right.parameters, right.tolerance)
    return parts | {ADAPTIVE_STEP: step, DECAY: decay, NEW_PARAMETER: new_p}


def _stored_moments(learner: Learner, run: Run, right: list[Array]) -> list[Array]:
    """An optimizer's two state tensors as m and v, told apart by value. Their keys mean nothing."""
    arguments = {"start": run.start, "gradients": run.gradients, "settings": run.settings.keywords()}
    stored = learner.ask("stored_tensors", list[Array], **arguments)
    if [each.shape for each in stored] != [run.gradients.shape] * 2:
        return []
    return min(
        [stored, stored[::-1]], key=lambda pair: float(np.log1p(np.abs(np.subtract(pair, right))).sum())
    )


def localise(learner: Learner) -> str | None:
    gradients = np.outer([1.0, -0.5, 2.0, 0.25, 1.0, -1.0], [3.0, -0.01, 1000.0])
    parts = observe_parts(learner, Run(np.array([2.0, -1.0, 0.5]), gradients, LOUD_EPS))
    if learner.form == "optimizer" and not parts[NEW_PARAMETER].wrong.any():
        return None  # a right class may store its moments scaled
    for step, row in enumerate(gradients):
        for name, part in parts.items():
            for column in np.flatnonzero(part.wrong[step]):
                actual, expected = part.actual[step, column], part.expected[step, column]
                ratio = f", a ratio of {actual / expected:.5g}" if np.isfinite(actual / expected) else ""
                return (
                    f"The first thing to depart is {name}, at step {step + 1}: with g={row[column]:g} it is "
                    f"{actual:.6g} and should be {expected:.6g}{ratio}."
                )
    return None
