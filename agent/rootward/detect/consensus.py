"""The row at which many series changed together.

Each series votes for the row that best splits it in two. Drifting series spread their votes over
the table, while a fault moves several series in the same row.
"""

from typing import NamedTuple

import numpy as np

from rootward.baseline.window import Window
from rootward.detect.runs import cuts, memory_of
from rootward.model.arrays import Floats, Ints, Mask

QUORUM = 1.5
"""A vote is the log of a series' evidence, so this takes several series or a very clear one."""
AGREEMENT = 0.8
MOST_VOTERS = 400
SHARPNESS = 8
"""How quickly a vote fades at rows that split the series less well than its best."""
LEAST_VARIANCE = 1e-3
"""Of the series' whole variance, so that a flat stretch is not infinitely surprising."""
CELLS_AT_ONCE = 100_000


class _Side(NamedTuple):
    """`[series, split]`: the rows on one side of each split."""

    rows: Floats
    mean: Floats
    variance: Floats


def common_change(window: Window, first: int) -> int | None:
    """The row, from `first` on, with the most votes; None if too few series agree."""
    rows = np.flatnonzero(window.normal)
    first = int(np.searchsorted(rows, first))
    voters = np.arange(len(window.series))
    if len(voters) > MOST_VOTERS:
        coarse = np.fromiter(cuts(first, len(rows)), np.intp)
        gains = [_gain(*_sides(_read(window, part, rows), coarse)) for part in _parts(voters, rows)]
        voters = np.argsort(-np.concatenate(gains).max(axis=1))[:MOST_VOTERS]
    splits = np.arange(first, len(rows))
    votes = np.zeros(len(splits))
    for part in _parts(voters, rows):
        votes += _votes(_read(window, part, rows), splits)
    # Rounded, so that the order of the sum can't break a tie.
    return int(rows[splits[np.argmax(votes.round(9))]]) if votes.max() >= QUORUM else None


def agrees(window: Window, series: int, first: int, row: int) -> bool:
    """Whether `row` splits the series nearly as well as any from `first` on."""
    rows = np.flatnonzero(window.normal)
    splits = np.flatnonzero(rows >= first)
    (gain,) = _gain(*_sides(_read(window, np.array([series]), rows), splits))
    return bool(gain[np.searchsorted(rows[splits], row)] >= AGREEMENT * gain.max())


def _parts(series: Ints, rows: Ints) -> list[Ints]:
    return np.array_split(series, min(len(series), 1 + len(series) * len(rows) // CELLS_AT_ONCE))


def _read(window: Window, series: Ints, rows: Ints) -> Floats:
    """Series with a mean of 0 and a variance of 1. Constant ones are all gaps."""
    values = window.read(series)
    if len(rows) < values.shape[1]:
        values = values[:, rows]
    gaps = ~np.isfinite(values)
    values[gaps] = 0
    count = np.maximum(len(rows) - np.count_nonzero(gaps, axis=1, keepdims=True), 1)
    values /= np.maximum(np.abs(values).max(axis=1, keepdims=True), np.finfo(float).tiny)
    values -= values.sum(axis=1, keepdims=True) / count
    values[gaps] = 0
    spread = np.sqrt(np.vecdot(values, values)[:, None] / count)
    values /= np.where(spread > 1e-14, spread, np.nan)
    values[gaps] = np.nan
    return values


def _sides(values: Floats, splits: Ints) -> tuple[_Side, _Side]:
    present = ~np.isnan(values)
    values = np.where(present, values, 0)
    blocks = [
        np.add.reduceat(term, np.append(0, splits), axis=1, dtype=float)
        for term in (present, values, values**2)
    ]
    sums = np.cumsum(blocks, axis=2)

    def side(sums: Floats, least_variance: Floats | float) -> _Side:
        mean, square = sums[1:] / np.maximum(sums[0], 1)
        return _Side(sums[0], mean, np.maximum(square - mean**2, least_variance))

    before = side(sums[..., :-1], LEAST_VARIANCE)
    # Calm after an old spike is no incident, so only a wider spread counts.
    return before, side(sums[..., -1:] - sums[..., :-1], before.variance)


def _gain(before: _Side, after: _Side) -> Floats:
    """The log likelihood ratio of two normal distributions against one."""
    gain = -(before.rows * np.log(before.variance) + after.rows * np.log(after.variance)) / 2
    return np.where(np.minimum(before.rows, after.rows) >= 2, np.maximum(gain, 0), 0)


def _votes(values: Floats, splits: Ints) -> Floats:
    before, after = _sides(values, splits)
    gain = _gain(before, after)
    best = gain.argmax(axis=1, keepdims=True)

    def scores(side: _Side) -> Floats:
        _, mean, variance = (np.take_along_axis(field, best, axis=1) for field in side)
        return (values - mean) / np.sqrt(variance)

    later = np.arange(values.shape[1]) >= splits[best]
    residual = np.nan_to_num(np.where(later, scores(after), scores(before)))
    # The ratio assumes independent, normal rows. Memory and heavy tails both inflate it.
    memory = np.minimum([memory_of(series) for series in residual], later.sum(axis=1))
    present = ~np.isnan(values)
    kurtosis = np.maximum(_kurtosis(residual, present), _kurtosis(residual, present & later))
    peak = gain.max(axis=1)
    evidence = peak / memory / np.maximum(1, (kurtosis - 1) / 2)
    weight = np.log(np.maximum(1, evidence / (2 * np.log(values.shape[1]))))
    votes: Floats = weight @ (gain / np.maximum(peak, 1e-9)[:, None]) ** SHARPNESS
    return votes


def _kurtosis(residual: Floats, rows: Mask) -> Floats:
    squares = residual**2 * rows
    fourth = np.vecdot(squares, squares) * np.count_nonzero(rows, axis=1)
    kurtosis: Floats = fourth / (squares.sum(axis=1) + 1e-9) ** 2
    return kurtosis
