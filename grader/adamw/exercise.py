"""The AdamW exercise, as the engine sees it."""

import numpy as np

from grader.adamw.counterexamples import counterexamples
from grader.adamw.parts import localise
from grader.adamw.runs import (
    FIRST_STEP,
    INTERFACE,
    JACOBIAN_AND_PERMUTATION,
    LOUD_EPS,
    QUADRATIC,
    Run,
    expected_of,
    jitter,
    train,
)
from grader.adamw.searches import searches
from grader.adamw.steps import CONVENTIONS
from grader.grading.exercise import Exercise
from grader.grading.learner import Array, Learner

_FOLDED = "eps is added to sqrt(v) before the bias correction, where PyTorch adds it after"
_AFTER = "decay shrinks the parameter after the update, where PyTorch shrinks it before"
_DESCRIPTIONS = ("the same as torch.optim.AdamW", _FOLDED, _AFTER, f"{_FOLDED}; {_AFTER}")

# Each column shows something else: decay alone, eps, a huge gradient, changes of sign, a fading v.
_PROBE_START = [[2.0, 0.0, 0.0], [-1.0, 0.5, 0.0]]
_PROBE_GRADIENTS = [
    [[0.0, 0.02, 3000.0], [-2.0, 4.0, 1.0]],
    [[0.0, 0.05, 1000.0], [1.0, 0.1, 2.0]],
    [[0.0, 0.01, 2000.0], [-0.5, 0.1, 0.5]],
]


def probe(learner: Learner) -> Array:
    trace = train(learner, Run(jitter(learner, _PROBE_START), jitter(learner, _PROBE_GRADIENTS), LOUD_EPS))
    return np.stack([trace.parameters, *trace.moments], axis=1)


def nearest_convention(learner: Learner) -> tuple[str, bool]:
    run = Run(np.array([[0.0, 0.0, 1.0]]), np.array([[[1e5, 0.1, 1.0]], [[-1e5, 0.2, 2.0]]]), LOUD_EPS)
    parameters = train(learner, run).parameters
    distances = {}
    for name, steps in CONVENTIONS.items():
        expected = expected_of(run, parameters, steps())
        errors = np.nan_to_num(np.abs(parameters - expected.parameters) / expected.tolerance, nan=1e9)
        distances[name] = float(np.log(errors.clip(1, 1e9)).sum())
    nearest = min(distances, key=distances.__getitem__)
    return nearest, distances[nearest] == 0


EXERCISE = Exercise(
    title="AdamW",
    filename="adamw.py",
    tiers=(INTERFACE, FIRST_STEP, JACOBIAN_AND_PERMUTATION, QUADRATIC),
    probe=probe,
    forms=("function", "optimizer"),
    basics=(
        "remembers_nothing",
        "returns_a_tuple_in_order",
        "first_update",
        "where_eps_sits",
        "many_updates",
    ),
    recognise=r"(?i)def\s+adamw_step\b|class\s+\w{0,40}adam",
    conventions={"optimizer": dict(zip(CONVENTIONS, _DESCRIPTIONS, strict=True))},
    nearest_convention=nearest_convention,
    localise=localise,
    counterexamples=counterexamples,
    searches=searches,
)
