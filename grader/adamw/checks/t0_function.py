"""T0 for the function form: its contract."""

import numpy as np

from grader.adamw.calls import INPUTS, RESULTS, expect_untouched, mid_training, observe_call
from grader.adamw.runs import EXACT, INTERFACE, LOUD_EPS, unless_it_raises
from grader.grading.exercise import check
from grader.grading.learner import Array, Learner


@check(INTERFACE, form="function")
def returns_a_tuple_in_order(learner: Learner) -> None:
    """The result is a tuple: the parameter, the first moment, the second moment.

    End with `return new_parameter, new_first_moment, new_second_moment`.
    """
    # Sizes and signs far apart tell the three results apart, whatever the maths.
    sizes = np.array([[1000.0], [-0.5], [-0.5], [0.25]])
    call = observe_call(
        learner, sizes * np.abs(mid_training(learner)[:1]), 10, EXACT._replace(lr=0.01, weight_decay=1e-6)
    )
    learner.expect(call.is_tuple, "The result is a list, not a tuple")
    p, m, v = call.results[:, 0]
    out_of_order = abs(p) < max(abs(m), abs(v)) or v < 0 < m
    learner.expect(
        not out_of_order, "The results are not in the order parameter, first moment, second moment"
    )


@check(INTERFACE, form="function")
def inputs_untouched(learner: Learner) -> None:
    """No input is changed.

    `x *= y`, `x.mul_(y)` and `x.data` write into the caller's tensor. Write `x = x * y`, or clone first.
    """
    inputs = mid_training(learner)
    expect_untouched(learner, inputs, observe_call(learner, inputs, 3, EXACT))
    # A copy is often skipped on one branch only: no decay, no cast needed, no graph, the first step.
    for step, settings, how in [
        (1, EXACT, {"dtype": "float32"}),
        (2, EXACT, {"dtype": "bfloat16", "layout": "strided"}),
        (1, EXACT._replace(weight_decay=0.0), {}),
        (2, EXACT._replace(lr=0.0, beta1=0.0, beta2=0.0), {"mode": "no_grad"}),
    ]:
        with unless_it_raises():  # which other checks report
            expect_untouched(
                learner, inputs, observe_call(learner, inputs, step, settings, tracked=(), **how)
            )


@check(INTERFACE, form="function")
def results_are_fresh(learner: Learner) -> None:
    """A call neither reuses nor overwrites the results of an earlier one.

    Build new tensors in every call, and cache nothing under a tensor's identity.
    """
    inputs = mid_training(learner)
    arguments = {
        "inputs": inputs,
        "other": np.roll(inputs, 1, axis=1),
        "step": 2,
        "settings": LOUD_EPS.keywords(),
    }
    results = learner.ask("call_again", Array, **arguments)
    learner.expect(results.shape == (3, *inputs[1:].shape), "The results have the wrong shape")
    first, later, repeated = results
    learner.expect(np.array_equal(first, later, equal_nan=True), "A later call overwrote an earlier result")
    same = np.allclose(first, repeated, rtol=1e-12, atol=0, equal_nan=True)
    learner.expect(same, "The same tensors gave different results the second time")


@check(INTERFACE, form="function")
def keeps_device(learner: Learner) -> None:
    """The results are on the inputs' device.

    Do not call .cpu(), and give any new tensor device=parameter.device, or make it with zeros_like.
    """
    learner.case = "with inputs on a simulated accelerator"
    for step in (1, 3):
        arguments = {"inputs": mid_training(learner), "step": step, "settings": LOUD_EPS.keywords()}
        on_cpu = learner.ask("results_left_on_cpu", list[bool], **arguments)
        learner.expect(not any(on_cpu), "A result is on the CPU")


@check(INTERFACE, form="function")
def caller_decides_grad_mode(learner: Learner) -> None:
    """Grad mode is left to the caller.

    Use no no_grad, enable_grad or set_grad_enabled of your own, and do not depend on which is in force.
    """
    inputs = mid_training(learner)
    plain = observe_call(learner, inputs)
    learner.expect(plain.grad_enabled, "Grad mode was left switched off")
    learner.expect(not any(plain.results_tracked), "A result requires grad although no input does")
    for mode in ("no_grad", "inference_mode"):
        learner.case = f"under torch.{mode}()"
        call = observe_call(learner, inputs, mode=mode, tracked=tuple(range(len(INPUTS))))
        learner.expect(not (call.grad_enabled or any(call.results_tracked)), "Grad mode was switched on")
        unchanged = np.array_equal(call.inputs, inputs) or not np.array_equal(plain.inputs, inputs)
        learner.expect(unchanged, "An input was changed in place")
        for name, actual, own in zip(RESULTS, call.results, plain.results, strict=True):
            learner.expect(
                np.allclose(actual, own, rtol=1e-5, atol=1e-6, equal_nan=True), f"{name} is different"
            )
