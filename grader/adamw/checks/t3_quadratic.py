"""T3: descend a quadratic. Most wrong solutions converge too, so this shows more than it proves."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from grader.adamw.runs import QUADRATIC, jitter
from grader.adamw.steps import Reference, Settings
from grader.grading.exercise import check
from grader.grading.learner import Array, Learner
from grader.grading.report import Evidence, Experiment, Point, Trajectory

START, TARGET, CURVATURE = (4.0, -3.0), (0.25, -0.5), (1.0, 16.0)
SETTINGS = Settings(lr=0.08, beta1=0.8, beta2=0.95, weight_decay=0.1)
STEPS = 200
GATE = 0.01
_DIVERGED = 1e100


def loss(point: Point, target: Point = TARGET) -> float:
    (x, y), (best_x, best_y) = point, target
    return 0.5 * (CURVATURE[0] * (x - best_x) * (x - best_x) + CURVATURE[1] * (y - best_y) * (y - best_y))


@cache
def reference_descent() -> Trajectory:
    p, m, v, points = np.array(START), np.zeros(2), np.zeros(2), [START]
    for step in range(1, STEPS + 1):
        p, m, v = Reference().update(p, (p - TARGET) * CURVATURE, m, v, step, SETTINGS)
        points.append((float(p[0]), float(p[1])))
    return Trajectory(points, [loss(point) for point in points])


def _descend(learner: Learner, start: Point, target: Point, steps: int) -> Iterator[Point]:
    arrays: dict[str, Array] = {
        "start": np.array(start),
        "target": np.array(target),
        "curvature": np.array(CURVATURE),
    }
    return learner.stream(
        "descend", tuple[float, float], steps, steps=steps, settings=SETTINGS.keywords(), **arrays
    )


@check(QUADRATIC, chaotic=True)
def converges(learner: Learner) -> None:
    """200 steps on a quadratic bring the loss below 0.01.

    If the loss climbs, check the signs. If it stalls, check the size of the step and of the decay.
    """
    run = Experiment([START], [loss(START)], STEPS, GATE, TARGET, CURVATURE, reference_descent())
    learner.experiment = run
    finite = True
    for point in _descend(learner, START, TARGET, STEPS):
        if finite := finite and loss(point) < _DIVERGED:
            run.trajectory.append(point)
            run.losses.append(loss(point))
    learner.expect(finite, f"The loss became NaN or overflowed at step {len(run.losses)}")
    evidence = Evidence({"start": str(START), "steps": str(STEPS)}, f"below {GATE}", f"{run.losses[-1]:.4g}")
    learner.expect(run.losses[-1] < GATE, "The final loss is too high", evidence)

    # The experiment is the same for everyone, so a remembered answer must not be enough.
    learner.case = "on a quadratic drawn from the seed"
    x, y = jitter(learner, [-1.0, 1.0])
    start, target = (x + 1, y - 1), (x, y)
    best = min(loss(point, target) for point in _descend(learner, start, target, 16))
    learner.expect(best < loss(start, target) / 2, "The loss did not fall")
