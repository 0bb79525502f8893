"""Expectations about a single call of the function form."""

from typing import Any

import numpy as np
from msgspec import Struct

from grader.adamw.runs import LOUD_EPS, Run, jitter, steps_of
from grader.adamw.steps import Settings
from grader.grading.learner import Array, Learner
from grader.grading.report import Evidence

INPUTS = ("parameter", "gradient", "first_moment", "second_moment")
RESULTS = ("new_parameter", "new_first_moment", "new_second_moment")
_COMPLEX_STEP = 1e-30


class Call(Struct):
    is_tuple: bool
    results: Array
    results_tracked: tuple[bool, bool, bool]
    inputs: Array
    inputs_tracked: tuple[bool, bool, bool, bool]
    grad_enabled: bool


def mid_training(learner: Learner) -> Array:
    """One row for each input, exact in every dtype."""
    rows = [[2.0, -1.0, 0.5], [1.5, -2.0, 1.0], [0.5, -1.0, 2.0], [1.0, 2.0, 0.75]]
    return np.round(jitter(learner, rows) * 32) / 32


def run_of(inputs: Array, step: int, settings: Settings) -> Run:
    return Run(inputs[0], inputs[1:2], settings, step=step, history=(inputs[2], inputs[3]))


def observe_call(
    learner: Learner,
    inputs: Array,
    step: int = 3,
    settings: Settings = LOUD_EPS,
    *,
    dtype: str | None = None,
    layout: str = "",
    mode: str = "enable_grad",
    tracked: tuple[int, ...] = (),
) -> Call:
    arguments = {"dtype": dtype, "layout": layout, "mode": mode, "tracked": tracked}
    call = learner.ask(
        "observe_call", Call, inputs=inputs, step=step, settings=settings.keywords(), **arguments
    )
    right_shapes = call.inputs.shape == inputs.shape and call.results.shape == inputs[1:].shape
    learner.expect(right_shapes, "The results have the wrong shape")
    return call


def expect_untouched(learner: Learner, inputs: Array, call: Call) -> None:
    for name, before, after, tracked in zip(INPUTS, inputs, call.inputs, call.inputs_tracked, strict=True):
        evidence = Evidence({"input": name}, f"{before.tolist()} after the call", f"{after.tolist()}")
        learner.expect(np.array_equal(before, after), "An input was changed in place", evidence)
        learner.expect(not tracked, f"The caller's {name} was made to require grad")


def expect_derivatives(learner: Learner, inputs: Array, step: int, settings: Settings) -> None:
    """Autograd gives each result's true derivative in each input. Uneven weights expose cross terms."""
    weights = np.linspace(1, 2, inputs.shape[1])
    arguments = {"inputs": inputs, "weights": weights, "step": step, "settings": settings.keywords()}
    actual = learner.ask("derivatives", Array, **arguments)
    # A complex step differentiates the reference to full precision.
    nudged = inputs[:, None] + 1j * _COMPLEX_STEP * np.eye(len(INPUTS))[:, :, None]
    p, g, m, v = nudged
    expected = np.imag(steps_of(learner).update(p, g, m, v, step, settings)) / _COMPLEX_STEP
    learner.expect(actual.shape == expected.shape, "The derivatives have the wrong shape")
    run = run_of(inputs, step, settings)
    tolerance = run.tolerance(np.abs(expected) + settings.lr, 1)
    shown: dict[str, Any] = run.inputs(inputs[:1]) | {"step": step, "p": inputs[0], "g": inputs[1]}
    wrong = np.argwhere(~(np.abs(actual / weights - expected) <= tolerance))
    result, by, _ = wrong[0] if len(wrong) else (0, 0, 0)
    what = f"The derivative of {RESULTS[result]} with respect to {INPUTS[by]}"
    learner.expect_close(what, actual / weights, expected, tolerance, shown)
