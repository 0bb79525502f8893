"""T0 for both forms. These compare the code with itself, so a mistake in the maths costs nothing here."""

from dataclasses import replace

import numpy as np

from grader.adamw.runs import (
    EXACT,
    INTERFACE,
    LOUD,
    LOUD_EPS,
    Run,
    expect_same,
    jitter,
    ordinary_run,
    rearranged,
    train,
)
from grader.adamw.steps import Settings
from grader.grading.exercise import check
from grader.grading.learner import Array, Learner

_NOT_REPEATABLE = "The same inputs gave different results the second time"


@check(INTERFACE, gate=True)
def updates_the_parameter(learner: Learner) -> None:
    """The code runs, and the parameter moves.

    Work out the new value from the formula in the statement, and return it (or, in a class, store it).
    """
    run = ordinary_run(learner, steps=2)
    moved = not np.allclose(train(learner, run).parameters, run.start, rtol=1e-6, atol=0)
    learner.expect(
        moved, "The parameter comes out unchanged, so the update is not implemented yet or is never applied"
    )


@check(INTERFACE, gate=True)
def own_work(learner: Learner) -> None:
    """The update is your own work.

    Write it from tensor operations. Comparing with torch.optim in a test of your own is fine.
    """
    borrowed = learner.ask("borrowed_work", list[str], start=np.ones(2), settings=LOUD.keywords())
    learner.expect(not borrowed, f"The update is PyTorch's own: it uses {', '.join(borrowed[:2])}")


@check(INTERFACE)
def any_shape(learner: Learner) -> None:
    """Tensors of any rank keep their shape and get the same update.

    The update is element by element. It needs no squeeze, reshape, reduction or test of the rank.
    """
    flat = ordinary_run(learner, steps=2, size=12)
    own = train(learner, flat)
    for shape in [(1, 3, 1), (3, 3), (2, 1, 3, 2), (2, 1, 2, 1, 3), (1,), ()]:
        learner.case = f"with shape {shape}"

        def shaped(values: Array, shape: tuple[int, ...] = shape) -> Array:
            return values[..., : int(np.prod(shape))].reshape((*values.shape[:-1], *shape))

        run = replace(flat, start=shaped(flat.start), gradients=shaped(flat.gradients))
        expect_same(learner, run, train(learner, run), rearranged(own, shaped))


@check(INTERFACE)
def any_layout(learner: Learner) -> None:
    """Transposed and strided tensors get the same update.

    view() and raw storage assume that a tensor is contiguous. Element-wise operations do not.
    """
    flat = ordinary_run(learner, steps=2, size=6)
    run = replace(flat, start=flat.start.reshape(2, 3), gradients=flat.gradients.reshape(2, 2, 3))
    own = train(learner, run)
    for layout in ("transposed", "strided"):
        learner.case = f"with {layout} tensors"
        expect_same(learner, run, train(learner, replace(run, layout=layout)), own)


def _expect_dtypes(learner: Learner, dtypes: tuple[str, ...]) -> None:
    values = np.round(jitter(learner, [[0.5, -0.25, 1.0], [2.0, -1.0, 0.5], [1.0, -2.0, 1.5]]) * 32) / 32
    plain = Run(values[0], values[1:], EXACT)
    own = train(learner, plain)
    for dtype in dtypes:
        learner.case = f"with {dtype} tensors"
        run = replace(plain, dtype=dtype)
        trace = train(learner, run)
        learner.expect(trace.dtypes == [dtype], "A result does not have the inputs' dtype")
        expect_same(learner, run, trace, own)


@check(INTERFACE)
def keeps_dtype(learner: Learner) -> None:
    """float32 and float64 both work, and keep their dtype.

    Make new tensors with zeros_like and the like, and cast back anything that you cast.
    """
    _expect_dtypes(learner, ("float64", "float32"))


@check(INTERFACE, remark_in="optimizer")
def half_precision(learner: Learner) -> None:
    """float16 and bfloat16 work, and keep their dtype.

    Large models keep their parameters in half precision, and a wider result doubles their memory.
    """
    _expect_dtypes(learner, ("float16", "bfloat16"))


@check(INTERFACE, remark_in="optimizer")
def float64_precision(learner: Learner) -> None:
    """float64 values are not rounded to float32 on the way.

    People choose float64 for its digits, and one float32 tensor in the middle throws half of them away.
    """
    # A nudge too small for float32 must have the effect of a larger one, in proportion.
    nudges = np.array([0, 1e-9, 1e-4])
    p, first, second = jitter(learner, [0.5, 0.2, 0.3])
    still = 0 * nudges
    gradients = np.array([[first], [second]]) + np.concatenate([still, nudges])
    run = Run(p + np.concatenate([nudges, still]), gradients, EXACT, "float64")
    trace = train(learner, run)
    values = np.reshape([trace.parameters, *trace.moments], (-1, len(nudges)))
    slopes = (values[:, 1:] - values[:, :1]) / nudges[1:]
    precise = np.allclose(slopes[:, 0], slopes[:, 1], rtol=0.01, atol=0.002, equal_nan=True)
    learner.expect(precise, "float64 values are rounded to a narrower dtype inside the update")


@check(INTERFACE, remark_in="optimizer")
def defaults(learner: Learner) -> None:
    """The defaults are lr=1e-3, betas=(0.9, 0.999), eps=1e-8 and weight_decay=0.01.

    Code written for torch.optim.AdamW leaves settings out and counts on these values.
    """
    gradients = jitter(learner, [[1e-8, 1.0, 0.0], [1e-8, -0.1, 0.0], [1e-8, 0.1, 0.0]])
    start, usual = jitter(learner, [0.0, 0.0, 100.0]), Settings().keywords()
    for omitted in [*([name] for name in usual), list(usual)]:
        given = LOUD._replace(lr=0.5).keywords() | {name: usual[name] for name in omitted}
        run = Run(start, gradients, Settings.from_keywords(given))
        learner.case = f"when {' and '.join(omitted)} {'is' if len(omitted) == 1 else 'are'} left out"
        spelled_out = _changes(learner, run)
        if not _alike(_changes(learner, replace(run, omitted=tuple(omitted))), spelled_out, 1e-4):
            learner.expect(_alike(_changes(learner, run), spelled_out, 1e-12), _NOT_REPEATABLE)
            learner.expect(False, "The update is not that of the usual default")


def _changes(learner: Learner, run: Run) -> Array:
    trace = train(learner, run)
    return np.array([trace.parameters - run.start, *trace.moments])


def _alike(one: Array, other: Array, share: float) -> bool:
    return np.allclose(one, other, rtol=share, atol=0, equal_nan=True)


@check(INTERFACE)
def remembers_nothing(learner: Learner) -> None:
    """The same inputs give the same results, whatever ran before.

    Keep nothing in a global, a class attribute or a default argument.
    """
    run = ordinary_run(learner, steps=2, settings=LOUD_EPS._replace(beta1=0.9, beta2=0.999))
    first = _changes(learner, run)
    train(learner, ordinary_run(learner, steps=1, settings=EXACT))
    learner.expect(_alike(_changes(learner, run), first, 1e-12), _NOT_REPEATABLE)
