"""Tells running totals from gauges and rates that share their names, and takes their rates."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto

import numpy as np

from rootward.baseline.counters import increase, is_partial_fall
from rootward.baseline.series_table import COUNTER_SUFFIXES
from rootward.model.arrays import Floats
from rootward.model.series import Series

TimedValues = tuple[Floats, Floats]
"""One series' times, ascending, and its values."""

_FEWEST_RISES = 8
# Prometheus repeats a sample for this long when the step is finer than the scrape interval.
_LONGEST_HOLD_SECONDS = 300


class _Shape(Enum):
    TOTAL = auto()
    LEVEL = auto()
    QUIET = auto()
    """It seldom moves, so it could be either."""
    TWO_WRITERS = auto()


def rated_totals(
    series: Sequence[Series], samples: Callable[[int], TimedValues]
) -> Iterator[tuple[int, Floats | None]]:
    """The position and rates of each running total; None where two processes wrote it in turn.

    The name must be a counter's and the values must agree. Quiet series follow their neighbours.
    """
    families: defaultdict[str, dict[int, tuple[_Shape, int]]] = defaultdict(dict)
    for at, one in enumerate(series):
        if (name := one.metric.partition("{")[0].lower()).endswith(COUNTER_SUFFIXES):
            families[name][at] = _shape(*samples(at))
    overall = Counter(shape for family in families.values() for shape, _ in family.values())
    for name, family in families.items():
        own = Counter(shape for shape, _ in family.values())
        # A gauge is often called a count.
        votes = own if own[_Shape.TOTAL] or own[_Shape.LEVEL] else overall
        alone = name.endswith("_count") and f"{name.removesuffix('_count')}_sum" not in families
        are_totals = (own if alone else votes)[_Shape.TOTAL] > votes[_Shape.LEVEL]
        hold = min((hold for shape, hold in family.values() if shape == _Shape.TOTAL), default=1)
        for at, (shape, _) in family.items():
            if shape == _Shape.TWO_WRITERS:
                yield at, None
            elif shape == _Shape.TOTAL or (shape == _Shape.QUIET and are_totals):
                yield at, rates(*samples(at), hold)


def _shape(times: Floats, values: Floats) -> tuple[_Shape, int]:
    """Also for how many rows each value is held."""
    seen = ~np.isnan(values)
    times, values = times[seen], values[seen]
    if (values < 0).any():
        return _Shape.LEVEL, 1
    steps = np.diff(values)
    rises, falls = np.flatnonzero(steps > 0), (steps < 0).sum()
    partial = is_partial_fall(values[:-1], values[1:]).sum()
    if falls > 1 + len(rises) / 4 or partial > len(rises) / 20:
        return _Shape.TWO_WRITERS if _has_two_writers(values) else _Shape.LEVEL, 1
    # A gauge may climb all through an incident, but a total was climbing before it too.
    if len(rises) < _FEWEST_RISES or rises[_FEWEST_RISES // 2] > len(steps) / 2:
        return _Shape.QUIET, 1
    gaps = np.diff(rises)
    hold = int(gaps.min())
    is_held = (gaps <= hold + 1).mean() > 0.8 and times[hold] - times[0] <= _LONGEST_HOLD_SECONDS
    return _Shape.TOTAL, hold if is_held else 1


def _has_two_writers(values: Floats) -> bool:
    for own in (values[::2], values[1::2]):
        if len(own) < _FEWEST_RISES or (np.diff(own) < 0).any() or own[-1] == own[0]:
            return False
    return True


def rates(times: Floats, totals: Floats, hold: int = 1) -> Floats:
    """Events a second over the last `hold` samples. A restart counts from zero."""
    seen = np.flatnonzero(~np.isnan(totals))
    times, values = times[seen], totals[seen]
    before, after = values[:-1], values[1:]
    # A column may be a sum over pods, so even a small one falls partway when a pod leaves.
    increases = np.where(is_partial_fall(before, after), np.nan, increase(before, after))
    found = np.full(len(totals), np.nan)
    if len(seen) > hold:
        summed = np.convolve(increases, np.ones(hold), "valid")
        found[seen[hold:]] = summed / (times[hold:] - times[:-hold])
    return found
