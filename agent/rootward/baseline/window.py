"""The read-only stretch of history that an analysis works on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from rootward.arrays import Floats, Ints, Mask
from rootward.series import Series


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
