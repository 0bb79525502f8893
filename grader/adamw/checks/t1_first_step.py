"""T1: at step 1 the update has a closed form, p * (1 - lr*wd) - lr * g / (|g| + eps)."""

from dataclasses import replace

import numpy as np

from grader.adamw.runs import FIRST_STEP, LOUD, LOUD_EPS, Run, expect_formula, jitter
from grader.adamw.steps import Settings
from grader.adamw.training import train_together
from grader.grading.exercise import check
from grader.grading.learner import Learner


@check(FIRST_STEP)
def first_update(learner: Learner) -> None:
    """The first update matches the closed form.

    After bias correction the moments are g and g*g, so the parameter decays and moves by about lr.
    """
    start, gradient = jitter(learner, [[2.0, -1.0, 10.0, 0.0], [3.0, 2.0, -0.5, -1.0]])
    for settings in (LOUD, Settings()):
        expect_formula(learner, Run(start, gradient[None], settings))


@check(FIRST_STEP)
def where_eps_sits(learner: Learner) -> None:
    """eps is added after the square root.

    Its place matters only when the gradient is about as small as eps, or smaller.
    """
    learner.case = "with a small gradient"
    for settings in (LOUD, LOUD_EPS):
        gradient = jitter(learner, settings.eps * np.array([1.0, -10.0, 0.1, 1000.0]))
        expect_formula(learner, Run(np.zeros(4), gradient[None], settings))


@check(FIRST_STEP)
def tiny_and_huge_gradients(learner: Learner) -> None:
    """Gradients from tiny to huge follow the formula.

    AdamW does not clip, clamp or round anything. Dividing by the root of v deals with the scale.
    """
    sizes = 10.0 ** np.arange(-15, 16, 3)
    gradient = jitter(learner, sizes * np.resize([1, -1], len(sizes)))
    for dtype, eps in [(None, 1e-20), ("float32", 1e-8)]:
        learner.case = f"with extreme {dtype or 'float64'} gradients"
        expect_formula(learner, Run(0 * gradient, gradient[None], LOUD._replace(eps=eps), dtype))
    learner.case = "with extreme parameters"
    expect_formula(learner, Run(gradient, np.full((1, len(sizes)), 1e-12), LOUD))


@check(FIRST_STEP)
def no_decay_when_zero(learner: Learner) -> None:
    """weight_decay=0 is allowed, and gives plain Adam.

    Zero is how decay is turned off. Do not refuse it, or take it for a missing value.
    """
    learner.case = "with weight_decay=0"
    start, *gradients = jitter(learner, [[2.0, -30.0], [1.0, -2.0], [0.5, 1.0]])
    run = Run(start, np.array(gradients), LOUD._replace(weight_decay=0.0))
    expect_formula(learner, run)
    if learner.form == "optimizer":
        learner.case = "when only its group has weight_decay=0"
        trained = train_together(learner, [replace(run, settings=LOUD)], groups=[{"weight_decay": 0.0}])
        expect_formula(learner, run, trained.trace(0))
