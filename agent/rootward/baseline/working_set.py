"""Rolling moment matrices for the few hundred series that matter most."""

from collections.abc import Callable, Sequence

import numpy as np

from rootward.baseline.moments import MomentBlock, Moments, StoredMoments, with_lags
from rootward.baseline.window import Window
from rootward.model.arrays import Ints, finite_or_gap

MOST_SERIES = 200
MOMENT_BLOCK_ROWS = 240
"""A block of 200 series and their lags takes 1.3 MB, and a ring of 1,440 rows holds five."""

Chooser = Callable[[Window, Sequence[int], Ints, int], Ints]
"""Given the outcomes, the normal rows and a count, the positions of that many series."""


class WorkingSet:
    """Keeps one block of moments for each full stretch of normal rows in the ring.

    Each block names its own series, so the choice can change without recomputing older blocks.
    """

    def __init__(self, choose: Chooser | None = None) -> None:
        """Without `choose`, the set holds the first series of the window."""
        self._choose, self._stored = choose, StoredMoments()

    def stored(self) -> StoredMoments:
        return self._stored

    def refresh(self, window: Window, outcomes: Sequence[int]) -> None:
        """Adds the blocks that have closed, and drops those that expired or hold an incident."""
        stretches = {float(window.times[rows[0]]): rows for rows in _normal_stretches(window)}
        blocks = {block.first: block for block in self._stored.blocks if block.first in stretches}
        missing = {first: rows for first, rows in stretches.items() if first not in blocks}
        if missing and len(window.series):
            chosen = np.arange(min(len(window.series), MOST_SERIES))
            if self._choose and len(window.series) > MOST_SERIES:
                normal = np.concatenate(list(stretches.values()))
                chosen = self._choose(window, outcomes, normal, MOST_SERIES)
            names = tuple(window.series[i].name for i in chosen.tolist())
            values = finite_or_gap(window.read(chosen))
            for first, rows in missing.items():
                last = float(window.times[rows[-1]])
                blocks[first] = MomentBlock(first, last, names, Moments.of(with_lags(values, rows)))
        self._stored = StoredMoments(tuple(blocks[first] for first in sorted(blocks)))


def _normal_stretches(window: Window) -> list[Ints]:
    """The rows of each whole block. Blocks start at fixed times, wherever the ring begins."""
    if len(window.times) <= MOMENT_BLOCK_ROWS:
        return []
    step = (window.times[-1] - window.times[0]) / (len(window.times) - 1)
    first = -round(window.times[0] / step) % MOMENT_BLOCK_ROWS or MOMENT_BLOCK_ROWS
    return [
        np.arange(start, start + MOMENT_BLOCK_ROWS)
        for start in range(first, len(window.times) - MOMENT_BLOCK_ROWS + 1, MOMENT_BLOCK_ROWS)
        if window.normal[start - 1 : start + MOMENT_BLOCK_ROWS].all()
    ]
