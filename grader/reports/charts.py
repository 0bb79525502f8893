"""Geometry for the pages' SVG pictures. Plain coordinates draw a class's pages in a fraction of a second."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from grader.grading.report import Experiment, Point

WIDTH, HEIGHT = 420, 300
LEFT, RIGHT, TOP, BOTTOM = 46, 402, 10, 264
_OFF_SCREEN = 1e4
_SMALLEST_LOSS = 1e-12
_FURTHEST_VIEW = 30  # a path that goes further leaves the picture


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    start: float
    end: float

    @property
    def scale(self) -> float:
        return (self.end - self.start) / (self.high - self.low)

    def __call__(self, value: float) -> float:
        return round(min(max(self.start + (value - self.low) * self.scale, -_OFF_SCREEN), _OFF_SCREEN), 1)

    def ticks(self) -> list[int]:
        """Up to seven round values."""
        spacing = next(
            n * 10**power
            for power in range(9)
            for n in (1, 2, 5)
            if 6 * n * 10**power >= self.high - self.low
        )
        return list(range(math.ceil(self.low / spacing) * spacing, math.floor(self.high) + 1, spacing))


def _polyline(points: Sequence[Point], x: Axis, y: Axis) -> str:
    places = (np.array(points) - (x.low, y.low)) * (x.scale, y.scale) + (x.start, y.start)
    return ("{:.1f},{:.1f} " * len(points)).format(*places.clip(-_OFF_SCREEN, _OFF_SCREEN).ravel().tolist())


def _around(values: list[float], start: float, end: float) -> Axis:
    low, high = max(min(values), -_FURTHEST_VIEW), min(max(values), _FURTHEST_VIEW)
    margin = 0.14 * (high - low) + 0.3
    return Axis(low - margin, high + margin, start, end)


def path_chart(run: Experiment) -> dict[str, Any]:
    seen = [*run.trajectory, *run.reference.trajectory, run.target]
    x, y = _around([a for a, _ in seen], LEFT, RIGHT), _around([b for _, b in seen], BOTTOM, TOP)
    levels = [run.losses[0] * 2.5**power for power in range(3, -8, -1)]
    radii = [[math.sqrt(2 * level / curvature) for curvature in run.curvature] for level in levels]
    return {
        "x_ticks": [(x(tick), tick) for tick in x.ticks()],
        "y_ticks": [(y(tick), tick) for tick in y.ticks()],
        "contours": [(round(a * x.scale, 1), round(-b * y.scale, 1)) for a, b in radii],
        "target": (x(run.target[0]), y(run.target[1])),
        "start": (x(run.trajectory[0][0]), y(run.trajectory[0][1])),
        "end": (x(run.trajectory[-1][0]), y(run.trajectory[-1][1])),
        "learner": _polyline(run.trajectory, x, y),
        "reference": _polyline(run.reference.trajectory, x, y),
    }


def loss_chart(run: Experiment) -> dict[str, Any]:
    own, reference = (
        [(step, math.log10(max(loss, _SMALLEST_LOSS))) for step, loss in enumerate(losses)]
        for losses in (run.losses, run.reference.losses)
    )
    logs = [log for _, log in own + reference]
    x, y = Axis(0, run.steps, LEFT, RIGHT), Axis(min(logs) - 0.5, max(logs) + 0.5, BOTTOM, TOP)
    return {
        "x_ticks": [(x(tick), tick) for tick in x.ticks()],
        "y_ticks": [(y(tick), f"1e{tick}" if tick else "1") for tick in y.ticks()],
        "gate": y(math.log10(run.gate)),
        "end": (x(own[-1][0]), y(own[-1][1])),
        "learner": _polyline(own, x, y),
        "reference": _polyline(reference, x, y),
    }
