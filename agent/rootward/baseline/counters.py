"""The increase of counters between samples, through restarts and conflicting writers."""

import numpy as np
from msgspec import Struct

from rootward.model.arrays import Floats, Ints, Mask

# How long a fall is remembered, and how long a conflict keeps a series out.
_MEMORY_SECONDS = 600


class Fall(Struct, frozen=True):
    peak: float
    time: float
    oddities: int = 0


class Increases:
    """Tells a restart from two processes that write one series.

    Any fall counts as a restart from zero, as in Prometheus. But when the counter then leaps
    back to just past its old level, the "increase" is only the distance between two writers.
    """

    def __init__(self) -> None:
        self.falls: dict[int, Fall] = {}

    def between(
        self, series: Ints, times: Floats, before: Floats, after: Floats, restarted: Mask
    ) -> tuple[Floats, Mask]:
        """Increases for samples in time order, NaN if in doubt; and which have two writers."""
        fell = (after < before) & ~restarted
        increases = np.where(fell | restarted, after, after - before)
        conflicting = np.zeros(len(series), bool)
        if self.falls or fell.any():
            watched = np.isin(series, [*self.falls, *series[fell]])
            for at in np.flatnonzero(watched):
                odd = self._is_odd(int(series[at]), *map(float, (times[at], before[at], after[at])))
                conflicting[at] = self.falls.get(int(series[at]), Fall(0, 0)).oddities > 1
                if odd or conflicting[at]:
                    increases[at] = np.nan
            expired = times.max(initial=-np.inf) - _MEMORY_SECONDS
            self.falls = {at: fall for at, fall in self.falls.items() if fall.time > expired}
        return increases, conflicting

    def _is_odd(self, series: int, time: float, before: float, after: float) -> bool:
        """One oddity may be a counter that reaches the same value at every start; two are not."""
        fall = self.falls.get(series, Fall(0, time))
        if after < before:
            # A restarted process has not counted most of a long life's total within one interval.
            odd = fall.oddities > 0 or (after > 0.5 * before and after > 1000)
            self.falls[series] = Fall(before, time, fall.oddities + odd)
            return odd
        leap = after - before
        odd = before < fall.peak <= after and fall.peak > 100 and after - fall.peak < 0.1 * leap
        if odd and (leap > 0.5 * fall.peak or fall.oddities):
            self.falls[series] = Fall(fall.peak, fall.time, fall.oddities + 1)
            return True
        return False

    def forget(self, positions: Ints) -> None:
        for position in positions:
            self.falls.pop(int(position), None)
