"""Puts series that were sampled at different times on the same rows."""

from collections.abc import Iterable, Sequence

import numpy as np

from rootward.model.arrays import Floats, Ints
from rootward.tables.limits import check_size
from rootward.tables.totals import TimedValues

_SERIES_TO_JUDGE = 200


def merged_repeats(times: Floats, values: Floats) -> tuple[Floats, Floats, Floats]:
    """Distinct times in order, the `[..., row]` mean at each, and the times of disagreement."""
    if (np.diff(times) > 0).all():
        return times, values, times[:0]
    order = np.argsort(times, kind="stable")
    times, values = times[order], values[..., order]
    distinct, starts = np.unique(times, return_index=True)
    if len(distinct) == len(times):
        return times, values, times[:0]
    low, high = (extreme.reduceat(values, starts, axis=-1) for extreme in (np.fmin, np.fmax))
    differ = low < high
    means = np.where(differ, _means(values, starts), low)
    return distinct, means, distinct[np.atleast_2d(differ).any(axis=0)]


def _means(values: Floats, starts: Ints) -> Floats:
    counts = np.add.reduceat(~np.isnan(values), starts, axis=-1, dtype=float)
    with np.errstate(invalid="ignore", over="ignore"):
        means: Floats = np.add.reduceat(np.nan_to_num(values), starts, axis=-1) / counts
    return means


def judged(count: int) -> range:
    """Enough of `count` series to tell their usual interval."""
    return range(0, count, count // _SERIES_TO_JUDGE + 1)


def row_ends(times: Floats, some: Iterable[TimedValues]) -> Floats:
    """The times of the rows: all of the distinct `times`, unless the series take turns.

    A row bears the time of its last sample, so no incident value lands in a row before the onset.
    """
    sampled = [own[~np.isnan(values)] for own, values in some]
    spanned = sum(np.ptp(np.searchsorted(times, own[[0, -1]])) for own in sampled if len(own))
    if len(sampled) < 2 or sum(map(len, sampled)) >= 0.75 * spanned:
        return times
    step = float(np.median(np.concatenate([np.diff(own) for own in sampled])))
    if np.mean(np.diff(times) < 0.75 * step) < 0.25:
        return times
    # Rows part where the fewest samples are, lest jitter put two in one row and none in the next.
    phases = np.sort((times - times[0]) % step)
    spaces = np.diff(phases, append=phases[0] + step)
    cut = phases[spaces.argmax()] + spaces.max() / 2
    rows = np.floor((times - times[0] - cut) / step)
    return times[np.flatnonzero(np.diff(rows, append=np.inf))]


def on_rows(ends: Floats, samples: Sequence[TimedValues]) -> Floats:
    """A `[series, row]` array."""
    check_size(len(ends), len(samples))
    table = np.full((len(samples), len(ends)), np.nan)
    for line, (times, values) in zip(table, samples, strict=True):
        if len(times):
            rows, starts = np.unique(np.searchsorted(ends, times), return_index=True)
            line[rows] = values if len(rows) == len(times) else _means(values, starts)
    return table
