"""Holds samples by grid row until the row closes. Row `n` covers `((n - 1) * step, n * step]`."""

import math
from collections import defaultdict

import numpy as np
from msgspec import Struct

from rootward.baseline.samples import Samples
from rootward.model.arrays import Mask

# Keeps a time that is on a row's end in that row, whatever the rounding of a fractional step.
_ROUNDING = 1e-5


class SavedGrid(Struct, frozen=True):
    closed: int | None
    waiting: Samples | None


class Grid:
    def __init__(self, step: float) -> None:
        self.step = step
        self.closed: int | None = None
        """The last row that was closed."""
        self.waiting = 0
        self._open: defaultdict[int, list[Samples]] = defaultdict(list)

    def add(self, samples: Samples) -> int:
        """Files a batch under its rows. Returns how many samples came too late."""
        rows = np.ceil((samples.times - _ROUNDING) / self.step).astype(np.int64)
        order = np.argsort(rows, kind="stable")
        late = 0 if self.closed is None else int(np.count_nonzero(rows <= self.closed))
        for chosen in np.split(order[late:], np.flatnonzero(np.diff(rows[order[late:]])) + 1):
            if len(chosen):
                self._open[int(rows[chosen[0]])].append(samples.take(chosen))
        self.waiting += samples.size - late
        return late

    def end_of_row(self, time: float) -> float:
        return float(np.ceil((time - _ROUNDING) / self.step) * self.step)

    def next_row(self, until: float, longest_gap: int) -> int | None:
        """The next row to close, if it ends by `until`. Leaps a gap of over `longest_gap` rows."""
        if not math.isfinite(until):
            return None
        if self.closed is not None and self.closed + 1 in self._open:
            row = self.closed + 1
        elif not self._open:
            return None
        else:
            row = min(self._open)
            if self.closed is not None and row - self.closed <= longest_gap:
                row = self.closed + 1
        return row if row * self.step <= until + _ROUNDING else None

    def close(self, row: int) -> Samples | None:
        self.closed = row
        if row not in self._open:
            return None
        samples = Samples.joined(self._open.pop(row))
        self.waiting -= samples.size
        return samples

    def discard(self, after: float, series: Mask) -> int:
        """Drops the waiting samples of some series beyond a time, and returns their number."""
        before = self.waiting
        for row in [row for row in self._open if (row - 1) * self.step > after]:
            samples = Samples.joined(self._open.pop(row))
            kept = samples.take(~series[samples.series])
            self.waiting -= samples.size - kept.size
            if kept.size:
                self._open[row].append(kept)
        return before - self.waiting

    def saved(self) -> SavedGrid:
        batches = [batch for row in self._open.values() for batch in row]
        return SavedGrid(self.closed, Samples.joined(batches) if batches else None)

    def restore(self, saved: SavedGrid) -> None:
        self.closed = saved.closed
        if saved.waiting is not None:
            self.add(saved.waiting)
