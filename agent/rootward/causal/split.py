"""The baseline and the incident of a window, read a few series at a time."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rootward.arrays import Floats, Ints
from rootward.baseline.window import Window

SERIES_PER_READ = 128
LARGEST_VALUE = 1e150
"""Anything beyond this is a sentinel or an infinity, and counts as a gap."""


@dataclass(frozen=True)
class Split:
    window: Window
    baseline: Ints
    incident: Ints

    @classmethod
    def at(cls, window: Window, onset: int) -> "Split":
        rows = np.arange(len(window.times))
        return cls(window, rows[:onset][window.normal[:onset]], rows[onset:])

    def read(self, series: Ints) -> tuple[Floats, Floats]:
        """New `[series, row]` arrays of the baseline and of the incident."""
        values = self.window.read(series)
        values[np.abs(values) > LARGEST_VALUE] = np.nan
        return values.take(self.baseline, axis=1), values.take(self.incident, axis=1)


def in_chunks(series: Ints) -> Iterator[Ints]:
    for first in range(0, len(series), SERIES_PER_READ):
        yield series[first : first + SERIES_PER_READ]
