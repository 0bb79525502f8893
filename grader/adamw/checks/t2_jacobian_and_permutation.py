"""T2: how the update depends on its inputs, and long runs."""

from contextlib import nullcontext
from dataclasses import replace

import numpy as np

from grader.adamw.calls import INPUTS, RESULTS, expect_derivatives, mid_training, observe_call, run_of
from grader.adamw.runs import (
    EXACT,
    JACOBIAN_AND_PERMUTATION,
    LOUD,
    LOUD_EPS,
    Run,
    expect_formula,
    expect_same,
    jitter,
    ordinary_run,
    rearranged,
    train,
    unless_it_raises,
)
from grader.adamw.training import train_together
from grader.grading.exercise import check
from grader.grading.learner import Array, Learner

# With betas this near 1 the corrections still matter late. Both are exact in float32.
SLOW = LOUD._replace(beta1=1 - 2**-8, beta2=1 - 2**-10)


@check(JACOBIAN_AND_PERMUTATION)
def decay_jacobian(learner: Learner) -> None:
    """With no gradient and no history the update is pure decay, with Jacobian (1 - lr*wd) * I.

    Decay shrinks the parameter directly, by lr * weight_decay of itself.
    """
    learner.case = "with a zero gradient"
    start = jitter(learner, [2.0, -1.0, 0.5])
    run = Run(start, np.zeros((1, 3)), LOUD)
    expect_formula(learner, run)
    actual = learner.ask("decay_jacobian", Array, start=start, settings=LOUD.keywords())
    shrink = LOUD.lr * LOUD.weight_decay
    shown = {"lr": LOUD.lr, "weight_decay": LOUD.weight_decay}
    what = "The derivative of the new parameter with respect to the old"
    learner.expect_close(what, actual, (1 - shrink) * np.eye(3), run.tolerance(np.array(shrink), 4), shown)


@check(JACOBIAN_AND_PERMUTATION, form="function")
def autograd_paths(learner: Learner) -> None:
    """Autograd reaches every input from every result that depends on it.

    detach(), .data, .item(), no_grad and NumPy each cut the graph, and in-place work can spoil it.
    """
    inputs = mid_training(learner)
    inputs[:3, 0] = 0  # only v must stay away from zero
    expect_derivatives(learner, inputs, 3, LOUD_EPS)
    expect_derivatives(learner, inputs, 1, LOUD_EPS._replace(weight_decay=0.0))
    for position, reached in enumerate([(0,), (0, 1, 2), (0, 1), (0, 2)]):
        learner.case = f"when only {INPUTS[position]} requires grad"
        tracked = observe_call(learner, inputs, tracked=(position,)).results_tracked
        for result in reached:
            learner.expect(tracked[result], f"{RESULTS[result]} is cut off from the graph")


@check(JACOBIAN_AND_PERMUTATION)
def decay_is_decoupled(learner: Learner) -> None:
    """The moments, and so the adaptive step, do not depend on the decay or the parameter.

    That is the W in AdamW: weight_decay * p is never added to the gradient.
    """
    learner.case = "when only the decay differs"
    run = ordinary_run(learner, steps=3, settings=LOUD)
    decayed, plain = (
        train(learner, run),
        train(learner, replace(run, settings=LOUD._replace(weight_decay=0.6))),
    )
    for name, actual, own in zip(RESULTS[1:], decayed.moments, plain.moments, strict=False):
        learner.expect_close(
            name, actual, own, run.tolerance(np.abs(own).max()), run.inputs(decayed.parameters)
        )
    # Two runs that differ only in their start draw together by the same factor at every step.
    learner.case = "when only the starting parameter differs"
    gaps = train(learner, replace(run, start=run.start + 1)).parameters - decayed.parameters
    factors = gaps[0, 0] ** run.steps * np.ones_like(gaps)
    learner.expect_close(
        "The gap between two runs", gaps, factors, run.tolerance(np.array(0.3), 30), {"step": run.steps}
    )


@check(JACOBIAN_AND_PERMUTATION)
def many_updates(learner: Learner) -> None:
    """Many updates in a row match torch.optim.AdamW.

    Carry the uncorrected moments from step to step, and correct them with the current step number.
    """
    run = ordinary_run(learner, steps=24, size=6)
    run.gradients[8:16] *= 0.01  # v must be able to fall as well as rise
    run.gradients[20] *= 100
    expect_formula(learner, run)
    expect_formula(learner, ordinary_run(learner, steps=4, settings=LOUD._replace(beta1=0.95, beta2=0.3)))


@check(JACOBIAN_AND_PERMUTATION)
def zero_gradients(learner: Learner) -> None:
    """A zero gradient is an ordinary gradient.

    The moments still fade, the momentum still moves the parameter, and the decay still applies.
    """
    learner.case = "with zeros among the gradients"
    gradients = jitter(learner, [[1.0, 0.0, -2.0], [0.0, 0.0, 1.0], [0.0, 0.0, 0.0], [1.0, 2.0, 0.0]])
    expect_formula(learner, Run(jitter(learner, [2.0, -1.0, 0.0]), gradients, LOUD))


@check(JACOBIAN_AND_PERMUTATION)
def zero_settings(learner: Learner) -> None:
    """Settings of zero follow the formula.

    Zero is a value like any other: `lr or 1e-3` replaces it, and an early return skips the moments.
    """
    for name in ("lr", "beta1", "beta2", "eps"):
        learner.case = f"with {name}=0"
        run = ordinary_run(learner, steps=2, settings=LOUD_EPS._replace(**{name: 0.0}))
        if name == "eps":  # so small that only an eps of exactly zero goes unnoticed
            run = replace(run, gradients=run.gradients * 1e-8)
        with nullcontext() if learner.form == "function" and name != "eps" else unless_it_raises():
            expect_formula(learner, run)
    if learner.form == "optimizer":
        learner.case = "when a scheduler sets lr=0"
        run = ordinary_run(learner, steps=2)
        with unless_it_raises():
            trained = train_together(learner, [run], changes=[{"lr": 0.0}] * 2)
            expect_formula(learner, replace(run, settings=run.settings._replace(lr=0.0)), trained.trace(0))


@check(JACOBIAN_AND_PERMUTATION)
def extreme_settings(learner: Learner) -> None:
    """Small and large settings follow the formula.

    No setting, step size or decay factor is capped, rounded, or too small to matter.
    """
    learner.case = "with small settings"
    # Zeros leave the decay and the adaptive step each alone, so that neither hides in the other's rounding.
    start, *gradients = jitter(learner, [[2.0, 0.0], [0.0, 1.0], [0.0, -2.0]])
    for settings in (EXACT._replace(weight_decay=1e-5), LOUD._replace(lr=1e-7, beta1=0.01, beta2=0.01)):
        expect_formula(learner, Run(start, np.array(gradients), settings))
    learner.case = "with large settings"
    with unless_it_raises():
        expect_formula(
            learner, ordinary_run(learner, 2, settings=EXACT._replace(lr=2.0, eps=3.0, weight_decay=1.5))
        )


@check(JACOBIAN_AND_PERMUTATION)
def late_steps(learner: Learner) -> None:
    """The formula still holds after more than 1,000 steps.

    The bias corrections use the true step number, however large it gets.
    """
    if learner.form == "optimizer":
        gradients = jitter(learner, np.resize([1.0, -2.0, 0.5, -1.0], (1040, 2)))
        for steps in (4, len(gradients)):  # what is wrong from the start need not run long
            learner.case = f"in a run of {steps} steps"
            expect_formula(
                learner, Run(jitter(learner, [2.0, -1.0]), gradients[:steps], SLOW._replace(lr=0.01))
            )
        return
    learner.case = "late in training"
    for step in (60, 1500, 9000, 150_000):
        slower = SLOW._replace(beta1=1 - 2**-12, beta2=1 - 2**-16) if step > 2000 else SLOW
        expect_formula(learner, run_of(mid_training(learner), step, slower))


@check(JACOBIAN_AND_PERMUTATION, form="function")
def any_history(learner: Learner) -> None:
    """Any moments can be passed in, at any step.

    Use the moments and the step as given: do not reset them at step 1, or guess the step from them.
    """
    learner.case = "with given moments"
    rows = [[2.0, -1.0, 0.5, 0.0], [1.0, -2.0, 0.0, 1e-3], [-3.0, 0.0, 1e-3, 100.0], [0.5, 1e6, 0.0, 1e-6]]
    inputs = jitter(learner, rows)
    expect_formula(learner, run_of(inputs, 1, LOUD_EPS))
    expect_formula(learner, run_of(inputs, 7, LOUD))
    expect_formula(learner, run_of(inputs * [[1], [1], [0], [0]], 7, LOUD))


@check(JACOBIAN_AND_PERMUTATION, form="optimizer")
def follows_a_schedule(learner: Learner) -> None:
    """Settings changed during training take effect at the next step.

    Read lr and weight_decay from the group in every step, for the decay as well as the adaptive step.
    """
    learner.case = "under a schedule"
    run = ordinary_run(learner, steps=4)
    rates, decays = np.array([[0.1, 0.3, 0.05, 0.2], [0.3, 0.3, 0.6, 0.1]])
    for name, values in (("lr", rates), ("weight_decay", decays)):
        trained = train_together(learner, [run], changes=[{name: value} for value in values])
        scheduled = replace(run, settings=run.settings._replace(**{name: values[:, None]}))
        expect_formula(learner, scheduled, trained.trace(0))


@check(JACOBIAN_AND_PERMUTATION)
def reordering_commutes(learner: Learner) -> None:
    """Reordering the coordinates reorders the results.

    Each coordinate uses only its own gradient and moments.
    """
    learner.case = "after reordering the coordinates"
    order = [2, 0, 4, 1, 3]
    run = ordinary_run(learner, steps=3, size=5)
    shuffled = replace(run, start=run.start[order], gradients=run.gradients[:, order])
    own = rearranged(train(learner, run), lambda values: values[:, order])
    expect_same(learner, shuffled, train(learner, shuffled), own)


@check(JACOBIAN_AND_PERMUTATION)
def coordinates_are_independent(learner: Learner) -> None:
    """A coordinate's update does not depend on its neighbours, or on how many there are.

    There is no mean, norm, maximum or sum in AdamW.
    """
    learner.case = "inside a large tensor with large values"
    run = ordinary_run(learner, steps=2)
    crowd = np.resize([1e6, -1e3, 0.0, 1e-6, 5.0], 2100)
    crowded = Run(np.append(crowd, run.start), np.hstack([[crowd, -crowd], run.gradients]), run.settings)
    tail = rearranged(train(learner, crowded), lambda values: values[:, len(crowd) :])
    expect_same(learner, run, tail, train(learner, run))
