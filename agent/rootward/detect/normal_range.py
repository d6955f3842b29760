"""What one series usually does, learnt row by row with river's rolling quantiles."""

import math
from collections import deque

from river import stats

WARM_UP_ROWS = 30
TAIL = 0.002
"""The share of rows, on each side, that the usual range leaves out."""
MARGIN = 2.0
"""How many times its usual swing a series must move."""
LEAST_CHANGE = 0.001
"""Of the level. A flat series has no swing to compare a change with."""


class _Range:
    """All but the rarest of the values that were kept up for `lasting` rows."""

    def __init__(self, rows: int, lasting: int) -> None:
        self._low = stats.RollingQuantile(TAIL, rows)
        self._high = stats.RollingQuantile(1 - TAIL, rows)
        self._latest: deque[float] = deque(maxlen=lasting)

    def __contains__(self, value: float) -> bool:
        low, high = self.get()
        return low <= value <= high

    def update(self, value: float) -> None:
        self._latest.append(value)
        if len(self._latest) == self._latest.maxlen:
            self._low.update(max(self._latest))
            self._high.update(min(self._latest))

    def get(self) -> tuple[float, float]:
        return self._low.get() or 0.0, self._high.get() or 0.0


class NormalRange:
    """The level of a series, its range, and how far it swings about that level."""

    def __init__(self, memory: int, level_rows: int) -> None:
        self.rows = 0
        self.level = 0.0
        self._changes = 0
        self._previous = math.nan
        self._median = stats.RollingQuantile(0.5, level_rows)
        self.spikes = _Range(memory, lasting=1)
        self._values = _Range(memory, lasting=2)
        self._swings = _Range(memory, lasting=2)

    def learn(self, value: float) -> None:
        if self.rows:
            self._swings.update(value - self.level)
        self._accept(value)

    def move_to(self, values: list[float]) -> None:
        """Takes up a new normal, without coming to expect jumps like the one that led to it."""
        half = len(values) // 2
        for value in values[:half]:
            self._accept(value)
        for value in values[half:]:
            self.learn(value)

    def _accept(self, value: float) -> None:
        self._median.update(value)
        self._values.update(value)
        self.spikes.update(value)
        self.level = self._median.get() or 0.0
        self.rows += 1
        self._changes += value != self._previous
        self._previous = value

    def is_unusual(self, value: float) -> bool:
        if value in self._values:
            return False
        fall, rise = self._swings.get()
        swing = max(rise if value > self.level else -fall, (rise - fall) / 4)
        # A short history has not shown its tails yet, and a repeated value shows nothing new.
        margin = MARGIN * (1 + WARM_UP_ROWS / self._changes)
        return abs(value - self.level) > max(margin * swing, LEAST_CHANGE * abs(self.level))
