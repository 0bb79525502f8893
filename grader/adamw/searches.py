"""Where the audit looks for a check that kills a survivor. In each list the simplest value comes first."""

from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

import numpy as np

from grader.adamw.calls import expect_derivatives, expect_untouched, mid_training, observe_call
from grader.adamw.runs import (
    INTERFACE,
    JACOBIAN_AND_PERMUTATION,
    LOUD,
    Run,
    expect_formula,
    expect_same,
    ordinary_run,
    train,
    unless_it_raises,
)
from grader.adamw.steps import Settings
from grader.adamw.training import expect_as_if_alone, train_together, without_gradient
from grader.grading.exercise import Search
from grader.grading.learner import Learner


def expect_update(
    learner: Learner,
    p: float,
    g: float,
    then: list[float],
    step: int,
    shape: tuple[int, ...],
    dtype: str,
    layout: str,
    **settings: float,
) -> None:
    """Updates follow the formula from step `step` on, with gradients near `g` and then near `then`."""
    ramp = np.linspace(1, 2, int(np.prod(shape))).reshape(shape)
    warm_up = [g] * (step - 1) if learner.form == "optimizer" else []
    gradients = np.multiply.outer([*warm_up, g, *then], ramp)
    run = Run(np.asarray(p * ramp), gradients, Settings(**settings), dtype, layout, step=step - len(warm_up))
    may_be_refused = max(run.settings) >= 1  # by a right solution's own validation
    with unless_it_raises() if may_be_refused else nullcontext():
        trace = train(learner, run)
        learner.expect(trace.dtypes == [dtype], "A result does not have the inputs' dtype")
        expect_formula(learner, run, trace)


def expect_contract(learner: Learner, step: int, dtype: str, omitted: str, **settings: float) -> None:
    """A call returns a tuple, changes no input, keeps autograd and its device, and has the right defaults."""
    inputs, given = mid_training(learner), Settings(**settings)
    call = observe_call(learner, inputs, step, given, dtype=dtype)
    learner.expect(call.is_tuple, "The result is a list, not a tuple")
    expect_untouched(learner, inputs, call)
    expect_derivatives(learner, inputs, step, given)
    tracked = observe_call(learner, inputs, step, given, mode="no_grad", tracked=(1,)).results_tracked
    learner.expect(not any(tracked), "Grad mode was switched on")
    on_cpu = learner.ask(
        "results_left_on_cpu", list[bool], inputs=inputs, step=step, settings=given.keywords()
    )
    learner.expect(not any(on_cpu), "A result is on the CPU")
    defaulted = Settings.from_keywords(LOUD.keywords() | {omitted: Settings().keywords()[omitted]})
    expect_formula(learner, Run(np.ones(2), np.array([[1, 1e-8], [-1, 1e-8]]), defaulted, omitted=(omitted,)))


def expect_protocol(
    learner: Learner, parameters: int, grouped: bool, missing: list[int], setting: str, resume_after: int
) -> None:
    """Several parameters train apart, and a group's setting, a gap in the gradients and a resume all hold."""
    runs = [ordinary_run(learner, steps=4) for _ in range(parameters)]
    groups = [{setting: 0.2}] * parameters if grouped else []
    expect_as_if_alone(learner, [*runs[:-1], without_gradient(runs[-1], missing)], groups)
    run = runs[0]
    trained = train_together(learner, [run], changes=[{setting: 0.2}] * 4, resume_after=resume_after)
    learner.expect(np.allclose(trained.gradients[:, 0], run.gradients), "step() changed p.grad")
    changed = replace(run, settings=run.settings._replace(**{setting: 0.2}))
    expect_same(learner, changed, trained.trace(0), train(learner, changed))


def searches(form: str) -> Iterator[Search]:
    from hypothesis.strategies import booleans, integers, just, lists, sampled_from

    exponents = sorted(range(-17, 18), key=abs)
    values = sampled_from([0.0, *(sign * float(f"1e{power}") for power in exponents for sign in (1, -1))])
    zero = [0.0] if form == "function" else []  # a class may refuse it
    settings: dict[str, Any] = {
        "lr": sampled_from([0.1, 0.5, 1e-3, 1e-6, *zero]),
        "beta1": sampled_from([0.9, 0.5, 0.99, 0.1, *zero]),
        "beta2": sampled_from([0.999, 0.75, 0.1, *zero]),
        "eps": sampled_from([1e-8, 0.5, 1e-3, 1e-16]),
        "weight_decay": sampled_from([0.1, 0.0, 0.01, 0.5, 1e-4]),
    }
    late = [100, 500, 2000, 5000, 10**5, 10**7] if form == "function" else []  # a class must run up to them
    step = integers(1, 40) | sampled_from([1, 2, *late])
    dtype = sampled_from(["float64", "float32"])
    update = {
        "p": values,
        "g": values,
        "then": lists(values, max_size=2),
        "step": step,
        "shape": sampled_from([(1,), (2,), (), (1, 1), (2, 3), (2, 2, 2), (2, 1, 2, 1, 2, 2), (7,), (13,)]),
        "dtype": dtype,
        "layout": sampled_from(["", "transposed", "strided"]),
    }
    large = {
        "step": integers(1, 3),
        "shape": sampled_from([(1,), (130, 130)]),
        "lr": sampled_from([0.1, 10.0]),
        "weight_decay": sampled_from([0.1, 10.0]),
    }
    yield Search(expect_update, update | settings, JACOBIAN_AND_PERMUTATION)
    yield Search(expect_update, update | settings | large, JACOBIAN_AND_PERMUTATION, tries=40)
    if form == "function":
        contract = {"step": step, "dtype": dtype, "omitted": sampled_from(list(LOUD.keywords()))}
        yield Search(expect_contract, contract | settings, INTERFACE)
    else:
        protocol = {
            "parameters": integers(1, 8),
            "grouped": booleans(),
            "missing": lists(integers(0, 2), max_size=2),
            "setting": sampled_from(["lr", "weight_decay"]),
            "resume_after": integers(0, 3),
        }
        yield Search(expect_protocol, protocol, INTERFACE)
        long = {"p": just(1.0), "g": just(1.0), "then": just([-1.0]), "step": just(3000)}
        yield Search(expect_update, update | settings | long, JACOBIAN_AND_PERMUTATION, tries=3)
