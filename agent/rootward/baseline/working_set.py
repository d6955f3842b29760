"""Rolling moment matrices for the few hundred series that matter most."""

from collections.abc import Sequence

import numpy as np

from rootward.arrays import Floats, Ints
from rootward.baseline.moments import Block, Moments, StoredMoments, finite_or_gap, with_lags
from rootward.baseline.window import Window

MOST_SERIES = 200
BLOCK_ROWS = 240
"""A block of 200 series and their lags takes 1.3 MB, and a ring of 1,440 rows holds five."""
SERIES_PER_READ = 256


class WorkingSet:
    """Keeps one block of moments for each full stretch of normal rows in the ring.

    Each block names its own series, so the choice can change without recomputing older blocks.
    """

    def __init__(self) -> None:
        self._stored = StoredMoments()

    def stored(self) -> StoredMoments:
        return self._stored

    def refresh(self, window: Window, outcomes: Sequence[int]) -> None:
        """Adds the blocks that have closed, and drops those that expired or hold an incident."""
        stretches = {float(window.times[rows[0]]): rows for rows in _normal_stretches(window)}
        blocks = {block.first: block for block in self._stored.blocks if block.first in stretches}
        missing = {first: rows for first, rows in stretches.items() if first not in blocks}
        if missing and len(window.series):
            chosen = choose_series(window, outcomes, np.concatenate(list(stretches.values())))
            names = tuple(window.series[i].name for i in chosen)
            values = finite_or_gap(window.read(chosen))
            for first, rows in missing.items():
                last = float(window.times[rows[-1]])
                blocks[first] = Block(first, last, names, Moments.of(with_lags(values, rows)))
        self._stored = StoredMoments(tuple(blocks[first] for first in sorted(blocks)))


def choose_series(window: Window, outcomes: Sequence[int], rows: Ints) -> Ints:
    """The outcomes, then the series most correlated with any of them over `rows`."""
    count = len(window.series)
    if count <= MOST_SERIES:
        return np.arange(count)
    first = np.array(outcomes[:MOST_SERIES], np.intp)
    targets = _unit_deviations(window.read(first).take(rows, axis=1))
    relevance = np.empty(count)
    for start in range(0, count, SERIES_PER_READ):
        some = np.arange(start, min(start + SERIES_PER_READ, count))
        correlations = _unit_deviations(window.read(some).take(rows, axis=1)) @ targets.T
        relevance[some] = np.abs(correlations).max(axis=1, initial=0)
    relevance[first] = np.inf
    return np.argsort(-relevance, kind="stable")[:MOST_SERIES]


def _normal_stretches(window: Window) -> list[Ints]:
    """The rows of each whole block. Blocks start at fixed times, wherever the ring begins."""
    if len(window.times) <= BLOCK_ROWS:
        return []
    step = (window.times[-1] - window.times[0]) / (len(window.times) - 1)
    first = -round(window.times[0] / step) % BLOCK_ROWS or BLOCK_ROWS
    return [
        np.arange(start, start + BLOCK_ROWS)
        for start in range(first, len(window.times) - BLOCK_ROWS + 1, BLOCK_ROWS)
        if window.normal[start - 1 : start + BLOCK_ROWS].all()
    ]


def _unit_deviations(values: Floats) -> Floats:
    """Rows whose dot products are correlations, with gaps at the mean."""
    values = finite_or_gap(values)
    seen = ~np.isnan(values)
    means = values.sum(axis=1, where=seen) / np.maximum(seen.sum(axis=1), 1)
    deviations = np.where(seen, values - means[:, None], 0)
    lengths = np.linalg.norm(deviations, axis=1, keepdims=True)
    unit: Floats = deviations / np.where(lengths > 0, lengths, 1)
    return unit
