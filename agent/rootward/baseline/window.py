"""The read-only stretch of history that an analysis works on."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from rootward.model.arrays import Floats, Ints, Mask
from rootward.model.series import Series

SERIES_PER_READ = 128


@dataclass(frozen=True)
class Window:
    """Series over rows of time. Values are read on demand, so a window costs no copy."""

    times: Floats
    """Unix seconds, ascending."""
    series: Sequence[Series]
    read: Callable[[Ints], Floats]
    """A new `[series, row]` array for the given positions in `series`, with NaN for gaps."""
    normal: Mask
    """False for the rows of earlier incidents, which no baseline may include."""

    @classmethod
    def of(cls, times: Floats, series: Sequence[Series], values: Floats) -> "Window":
        """A window over a `[series, row]` array that is already in memory."""
        return cls(times, series, values.__getitem__, np.ones(len(times), bool))


def in_chunks(series: Ints) -> Iterator[Ints]:
    for first in range(0, len(series), SERIES_PER_READ):
        yield series[first : first + SERIES_PER_READ]
