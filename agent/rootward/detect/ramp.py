"""Where a gradual change began, before it stood out from the noise."""

import numpy as np

from rootward.detect.runs import LOCAL_BASELINE, memory_of
from rootward.model.arrays import Floats, Ints

LOOK_BACK_ROWS = (240, 480, 960)
SIGNIFICANCE = 20.0
"""The square of the t statistic that a bend needs."""


def foot_of_ramp(values: Floats, start: int, first: int) -> int:
    """The start of a climb or fall that leads to the run at `start`, or `start` after a jump."""
    while (foot := _foot(values, start, first)) < start:
        start = foot
        # A straight ramp fitted to a steepening one starts partway up.
        before = values[max(0, start - LOCAL_BASELINE) : start]
        level = np.median(before)
        if abs(_entry(values, start) - level) <= 3 * np.median(np.abs(before - level)):
            break
    return start


def _entry(values: Floats, start: int) -> float:
    return float(np.median(values[start : start + 5]))


def _foot(values: Floats, start: int, first: int) -> int:
    for rows in LOOK_BACK_ROWS:
        since = max(0, start - max(rows, len(values) - start))
        foot = _bend(values[since:start], _entry(values, start), first - since)
        if foot is not None:
            return since + foot
    return start


def _bend(values: Floats, entry: float, first: int) -> int | None:
    """The row at which a straight line turns towards `entry`, if it clearly does."""
    count = len(values)
    feet = np.arange(max(first, count // 4), count - 3)
    level = np.median(values)
    height = entry - level
    if not len(feet) or abs(height) < 1e-12:
        return None
    # Clipped, so that an old spike can't bend the fit.
    lead = np.clip((values - level) / height, -2, 2)
    slopes, explained = _fit_bends(lead, feet)
    best = int(np.argmax(explained))
    bend = slopes[best] * np.maximum(np.arange(count) - feet[best] + 1, 0)
    rest = _without_line(lead - bend)
    fitted = lead - rest
    climbed, jumped = fitted[-1] - fitted[feet[best]], abs(1 - fitted[-1])
    clear = explained[best] > SIGNIFICANCE * memory_of(rest) * rest.var()
    return int(feet[best]) if clear and climbed > jumped else None


def _fit_bends(values: Floats, feet: Ints) -> tuple[Floats, Floats]:
    """For a bend at each foot, by least squares: the added slope, and the squares explained."""

    def times_bend(series: Floats) -> Floats:
        return series[::-1].cumsum().cumsum()[::-1][feet]

    count = len(values)
    time = _centred_time(count)
    lengths = count - feet.astype(np.float64)
    size: Floats = lengths * (lengths + 1) * (2 * lengths + 1) / 6
    size -= times_bend(np.ones(count)) ** 2 / count + times_bend(time) ** 2 / (time @ time)
    overlap = times_bend(_without_line(values))
    return overlap / size, overlap**2 / size


def _without_line(values: Floats) -> Floats:
    time = _centred_time(len(values))
    residual: Floats = values - values.mean() - time @ values / (time @ time) * time
    return residual


def _centred_time(count: int) -> Floats:
    return np.arange(count, dtype=np.float64) - (count - 1) / 2
