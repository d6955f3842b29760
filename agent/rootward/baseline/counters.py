"""The increase of counters between samples, through restarts and conflicting writers."""

import numpy as np
from msgspec import Struct

from rootward.arrays import Floats, Ints, Mask

# How long a fall is remembered, and how long a conflict keeps a series out.
_MEMORY_SECONDS = 600


class Fall(Struct, frozen=True):
    peak: float
    time: float
    conflicting: bool = False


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
        """Increases for samples in time order, and which of them come from conflicting writers."""
        fell = (after < before) & ~restarted
        increases = np.where(fell | restarted, after, after - before)
        conflicting = np.zeros(len(series), bool)
        if self.falls or fell.any():
            watched = np.isin(series, [*self.falls, *series[fell]])
            for at in np.flatnonzero(watched):
                conflicting[at] = self._conflicts(int(series[at]), times[at], before[at], after[at])
            expired = times.max(initial=-np.inf) - _MEMORY_SECONDS
            self.falls = {at: fall for at, fall in self.falls.items() if fall.time > expired}
        return increases, conflicting

    def _conflicts(self, series: int, time: float, before: float, after: float) -> bool:
        fall = self.falls.get(series)
        if after < before:
            # A restarted process has not counted most of a long life's total within one interval.
            too_slight = after > 0.5 * before and after > 1000
            known = fall is not None and fall.conflicting
            self.falls[series] = fall = Fall(float(before), float(time), bool(known or too_slight))
        elif fall and before < fall.peak <= after and fall.peak > 100:
            leap, past_peak = after - before, after - fall.peak
            if past_peak < 0.1 * leap and leap > 0.5 * fall.peak:
                self.falls[series] = fall = Fall(fall.peak, fall.time, conflicting=True)
        return fall is not None and fall.conflicting

    def forget(self, positions: Ints) -> None:
        for position in positions:
            self.falls.pop(int(position), None)
