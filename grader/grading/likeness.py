"""Whether two solutions behave alike."""

import numpy as np

from grader.grading.judge import Outcome
from grader.grading.learner import Array, Mismatch

_PROBE_TOLERANCE = 2e-5  # of each column's largest value; float32 arithmetic stays well inside
_DEVIATION_TOLERANCE = 2e-4
_FAR = 1e9
ENDING = -1


def distances(probes: list[Array | None], values: Array) -> Array:
    """Zero for a probe that matches. It grows with how many values differ, and by how much."""
    unusable = np.full_like(values, _FAR)
    usable = [each if each is not None and each.shape == values.shape else unusable for each in probes]
    scale = np.abs(np.nan_to_num(values, posinf=0, neginf=0)).max(axis=0)
    errors = _errors(np.reshape(usable, (len(probes), *values.shape)), values, _PROBE_TOLERANCE * scale)
    return np.log(errors.clip(1, _FAR)).sum(axis=tuple(range(1, errors.ndim)))


def differences(ours: Outcome, theirs: Outcome | None) -> set[int]:
    """Where two runs of a check differ: the numbers of its comparisons, and perhaps the ENDING."""
    if theirs is None:
        return {ENDING, *range(len(ours.comparisons))}
    pairs = enumerate(zip(ours.comparisons, theirs.comparisons, strict=False))
    found = {number for number, (one, other) in pairs if not _same(one, other)}
    return found if ours.ending == theirs.ending else found | {ENDING}


def failures(outcome: Outcome) -> set[int]:
    found = {number for number, mismatch in enumerate(outcome.comparisons) if mismatch}
    return found | {ENDING} if outcome.ending else found


def _same(ours: Mismatch | None, theirs: Mismatch | None) -> bool:
    if ours is None or theirs is None:  # one passed; the other must then have failed by only a hair
        other = ours or theirs
        return other is None or bool(np.all(np.abs(other.deviation) <= 2 * other.tolerance))
    if ours.deviation.shape != theirs.deviation.shape:
        return False
    allowed = np.nan_to_num(2 * ours.tolerance + _DEVIATION_TOLERANCE * np.abs(ours.deviation))
    return bool(_errors(theirs.deviation, ours.deviation, allowed).max() <= 1)


def _errors(theirs: Array, ours: Array, tolerance: Array) -> Array:
    """As multiples of the tolerance. NaN matches NaN: it is part of a mistake's behaviour."""
    errors = np.abs(theirs - ours) / (tolerance + 1e-300)
    return np.where(np.isfinite(theirs) | np.isfinite(ours), np.fmin(errors, _FAR), 0)
