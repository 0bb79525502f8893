"""The judge's side of a training run: its inputs, what it should give, and how near is near enough."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from msgspec import Struct

from grader.adamw.steps import CONVENTIONS, Reference, Settings
from grader.grading.exercise import Tier
from grader.grading.learner import Array, Learner
from grader.isolation.sandbox import Faulted

INTERFACE = Tier("T0", "interface", 15)
FIRST_STEP = Tier("T1", "first step", 25)
JACOBIAN_AND_PERMUTATION = Tier("T2", "Jacobian and permutation", 45)
QUADRATIC = Tier("T3", "quadratic", 15)

# Default settings hide mistakes. These make each term large enough to see.
LOUD = Settings(lr=0.1, beta1=0.8, beta2=0.95, eps=1e-8, weight_decay=0.3)
LOUD_EPS = LOUD._replace(eps=0.05)
# Exact in every dtype, so that rounding a setting changes nothing.
EXACT = Settings(lr=0.5, beta1=0.5, beta2=0.75, eps=2**-4, weight_decay=0.25)

MOMENTS = ("The first moment", "The second moment")
PARAMETER = "The new parameter"
_TOLERANCE = 5e-5
_ROUNDING = {"float16": 2**-10, "bfloat16": 2**-7}
_FLOAT32_ROUNDING = 2**-23  # float64 gets this too: a float32 scalar is no mistake


@dataclass(frozen=True)
class Run:
    start: Array
    gradients: Array  # one row a step
    settings: Settings = LOUD
    dtype: str | None = None
    layout: str = ""
    omitted: tuple[str, ...] = ()  # keywords left to their defaults
    # Only the function form can begin in the middle of training.
    step: int = 1
    history: tuple[Array, Array] | None = None

    @property
    def moments(self) -> tuple[Array, Array]:
        return self.history or (np.zeros_like(self.start), np.zeros_like(self.start))

    @property
    def steps(self) -> Array:
        return self.step + np.arange(len(self.gradients)).reshape(-1, *[1] * self.start.ndim)

    def before(self, parameters: Array) -> Array:
        return np.concatenate([self.start[None], parameters[:-1]])

    def tolerance(self, size: Array, of: Array | float = 0.0) -> Array:
        """A share of the `size` of the change, plus a few roundings of the value it is added to."""
        rounding = _ROUNDING.get(self.dtype or "", _FLOAT32_ROUNDING)
        allowed: Array = max(_TOLERANCE, 8 * rounding) * size + 4 * rounding * np.abs(of)
        return allowed

    def inputs(self, parameters: Array) -> dict[str, Any]:
        """What to show beside a wrong value."""
        lr, beta1, beta2, eps, weight_decay = self.settings
        history = dict(zip("mv", self.history, strict=True)) if self.history else {}
        shown = {"step": self.steps, "p": self.before(parameters), "g": self.gradients, **history}
        return shown | {
            "lr": lr,
            "betas": f"({beta1:g}, {beta2:g})",
            "eps": eps,
            "weight_decay": weight_decay,
        }


class Trace(Struct):
    """Values after each step. The optimizer form shows no moments."""

    parameters: Array
    moments: list[Array] = []
    dtypes: list[str] = []


@dataclass(frozen=True)
class Expected:
    parameters: Array
    tolerance: Array
    moments: list[Array] = field(default_factory=list)
    moment_tolerances: list[Array] = field(default_factory=list)


def jitter(learner: Learner, values: Any) -> Array:
    """Values moved by up to a fifth: too much for recorded answers, too little to change a verdict."""
    return np.asarray(values * learner.rng.integers(80, 121, np.shape(values)) / 100)


def ordinary_run(learner: Learner, steps: int, size: int = 4, settings: Settings = LOUD_EPS) -> Run:
    """Values near 1, of both signs, with gradients that change sign and size from step to step."""
    pattern = np.resize([2.0, -3.0, 0.5, -1.0, 1.5, 0.25, -0.75], (steps + 1, size))
    values = jitter(learner, pattern)
    return Run(values[0], values[1:], settings)


def train(learner: Learner, run: Run) -> Trace:
    settings = {name: value for name, value in run.settings.keywords().items() if name not in run.omitted}
    state = {"step": run.step, "moments": run.moments} if learner.form == "function" else {}
    arguments = {"start": run.start, "gradients": run.gradients, "dtype": run.dtype, "layout": run.layout}
    trace = learner.ask("train", Trace, settings=settings, **arguments, **state)
    shapes = [values.shape for values in (trace.parameters, *trace.moments)]
    learner.expect(shapes == [run.gradients.shape] * (3 if state else 1), "The results have the wrong shape")
    return trace


@contextmanager
def unless_it_raises() -> Iterator[None]:
    """For input that the code may refuse, but must not get wrong."""
    try:
        yield
    except Faulted as refusal:
        if refusal.fault.kind != "exception":
            raise


def steps_of(learner: Learner) -> Reference:
    return CONVENTIONS[learner.convention or "pytorch"]()


def expected_of(run: Run, parameters: Array, reference: Reference) -> Expected:
    """Each step is predicted from the parameter that the learner reached, so errors do not pile up."""
    settings, before = run.settings, run.before(parameters)
    # m is tracked beside the m of |g|: where terms cancel, rounding is relative to their size.
    m, v = np.stack([run.moments[0], np.abs(run.moments[0])]), run.moments[1]
    firsts, seconds = [], []
    for signed_and_not in np.stack([run.gradients, np.abs(run.gradients)], axis=1):
        m = reference.first_moment(m, signed_and_not, settings)
        v = reference.second_moment(v, signed_and_not[0], settings)
        firsts.append(m)
        seconds.append(v)
    (m, m_size), v = np.array(firsts).swapaxes(0, 1), np.array(seconds)
    move, move_size = (reference.adaptive_step(each, v, run.steps, settings) for each in (m, m_size))
    size = move_size + np.abs(settings.lr * settings.weight_decay * before)
    new_p = reference.combine(before, move, run.steps, settings)
    return Expected(new_p, run.tolerance(size, before), [m, v], [run.tolerance(m_size), run.tolerance(v)])


def expect_formula(learner: Learner, run: Run, trace: Trace | None = None) -> None:
    """The run follows the AdamW formula at every step."""
    trace = trace or train(learner, run)
    expected, inputs = expected_of(run, trace.parameters, steps_of(learner)), run.inputs(trace.parameters)
    for name, actual, right, tolerance in zip(
        MOMENTS, trace.moments, expected.moments, expected.moment_tolerances, strict=False
    ):
        learner.expect_close(name, actual, right, tolerance, inputs)
    learner.expect_close(PARAMETER, trace.parameters, expected.parameters, expected.tolerance, inputs)


def expect_same(learner: Learner, run: Run, actual: Trace, own: Trace) -> None:
    """A run gives what the learner's code gave in a plainer case, whether or not its maths is right."""
    inputs, before = run.inputs(actual.parameters), run.before(own.parameters)
    for name, theirs, plain in zip(MOMENTS, actual.moments, own.moments, strict=False):
        learner.expect_close(name, theirs, plain, run.tolerance(np.abs(plain).max(axis=0)), inputs)
    size = np.abs(own.parameters - before) + run.settings.lr * (
        1 + run.settings.weight_decay * np.abs(before)
    )
    tolerance = run.tolerance(size, before).cumsum(axis=0)
    learner.expect_close(PARAMETER, actual.parameters, own.parameters, tolerance, inputs)


def rearranged(trace: Trace, how: Any) -> Trace:
    return Trace(how(trace.parameters), [how(moment) for moment in trace.moments])
