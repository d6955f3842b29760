"""A detector for series that have no stated limit: it learns their usual range.

A row is unusual when it lies outside the values seen lately, and much further from the last
hour's level than the series tends to swing. Two unusual rows begin an excursion, which the
baseline never learns from unless it stays and settles.
"""

import math
from collections import deque

from river import drift, stats

from rootward.detect.reading import Reading

WARM_UP_ROWS = 30
MEMORY_SECONDS = 7 * 86400
MEMORY_ROWS = 5760
LEVEL_SECONDS = 3600
LEARNING_DELAY_SECONDS = 1800
CALM_SECONDS = 300
SETTLE_SECONDS = 7200
TAIL = 0.002
"""The share of rows, on each side, that the usual range leaves out."""
MARGIN = 2.5
"""How many times its usual swing a series must move."""
LEAST_CHANGE = 0.001
"""Of the level. A flat series has no swing to compare a change with."""
HABIT = 3
"""After this many like it, an excursion is something that the series just does."""
HABIT_SECONDS = 0


class _Range:
    """All but the rarest of the values that lasted two rows. Lone spikes don't widen it."""

    def __init__(self, rows: int) -> None:
        self._low = stats.RollingQuantile(TAIL, rows)
        self._high = stats.RollingQuantile(1 - TAIL, rows)
        self._previous: float | None = None

    def update(self, value: float) -> None:
        if self._previous is not None:
            self._low.update(max(value, self._previous))
            self._high.update(min(value, self._previous))
        self._previous = value

    def get(self) -> tuple[float, float]:
        return self._low.get() or 0.0, self._high.get() or 0.0


class _Baseline:
    """The level of a series, its range, and how far it swings about that level."""

    def __init__(self, memory: int, level_rows: int) -> None:
        self.rows = 0
        self.level = 0.0
        self._changes = 0
        self._previous = math.nan
        self._median = stats.RollingQuantile(0.5, level_rows)
        self._values = _Range(memory)
        self._swings = _Range(memory)

    def learn(self, value: float) -> None:
        if self.rows:
            self._swings.update(value - self.level)
        self.accept(value)

    def accept(self, value: float) -> None:
        """Takes a value as normal, without expecting more jumps like the one that led to it."""
        self._median.update(value)
        self._values.update(value)
        self.level = self._median.get() or 0.0
        self.rows += 1
        self._changes += value != self._previous
        self._previous = value

    def is_unusual(self, value: float) -> bool:
        low, high = self._values.get()
        if low <= value <= high:
            return False
        fall, rise = self._swings.get()
        swing = max(rise if value > self.level else -fall, (rise - fall) / 4)
        # A short history has not shown its tails yet, and a repeated value shows nothing new.
        margin = MARGIN * (1 + WARM_UP_ROWS / self._changes)
        return abs(value - self.level) > max(margin * swing, LEAST_CHANGE * abs(self.level))


class _Excursion:
    """The rows since the series left its baseline, held until it is clear whether they stay."""

    def __init__(self, row: int, swing: float, settle_rows: int) -> None:
        self.start = row
        self.length = 1
        self.peak = swing
        self.calm = 0
        self.steady = 0
        self.held: deque[float] = deque(maxlen=settle_rows)
        self._unit = abs(swing)
        # On a log scale, so this is a lasting move of some tens of per cent.
        self._drift = drift.PageHinkley(min_instances=5, delta=0.1, threshold=5.0)

    def update(self, value: float, swing: float, unusual: bool) -> None:
        self.length += 1
        self.held.append(value)
        self.peak = max(self.peak, swing, key=abs)
        self.calm = 0 if unusual else self.calm + 1
        self._drift.update(math.asinh(swing / self._unit))
        self.steady = 0 if self._drift.drift_detected else self.steady + 1


class AdaptiveDetector:
    """Judges one series, row by row. The same rows always rebuild the same detector."""

    def __init__(self, step: float) -> None:
        def rows(seconds: float, least: int) -> int:
            return max(least, round(seconds / step))

        self._memory_rows = rows(MEMORY_SECONDS, WARM_UP_ROWS)
        self._delay_rows = rows(LEARNING_DELAY_SECONDS, 2)
        self._calm_rows = rows(CALM_SECONDS, 2)
        self._settle_rows = rows(SETTLE_SECONDS, 12)
        self._habit_rows = rows(HABIT_SECONDS, 0)
        self._baseline = _Baseline(min(self._memory_rows, MEMORY_ROWS), rows(LEVEL_SECONDS, 12))
        self._row = 0
        self._waiting: deque[float] = deque()
        self._was_unusual = False
        self._excursion: _Excursion | None = None
        self._past: deque[_Excursion] = deque(maxlen=100)

    def update(self, value: float) -> Reading:
        """Judges the next grid row. NaN is a gap."""
        self._row += 1
        if not math.isfinite(value):
            return Reading(None, value)
        if self._baseline.rows < WARM_UP_ROWS:
            self._baseline.learn(value)
            return Reading(None, value)
        unusual = self._baseline.is_unusual(value)
        swing = value - self._baseline.level
        if unusual and self._was_unusual and self._excursion is None:
            self._excursion = _Excursion(self._row, swing, self._settle_rows)
            self._waiting.clear()
        self._was_unusual = unusual
        if self._excursion is None:
            self._learn_later(value)
        else:
            self._follow(self._excursion, value, swing, unusual)
        return Reading(unusual and not self._is_habit(swing), value)

    def _learn_later(self, value: float) -> None:
        """Rows wait their turn, so that the lead-in of a fault can't raise the bar for it."""
        self._waiting.append(value)
        if len(self._waiting) > min(self._delay_rows, self._baseline.rows // 4):
            self._baseline.learn(self._waiting.popleft())

    def _follow(self, excursion: _Excursion, value: float, swing: float, unusual: bool) -> None:
        excursion.update(value, swing, unusual)
        if excursion.calm >= self._calm_rows:
            excursion.held.clear()
            self._past.append(excursion)
            self._excursion = None
        elif excursion.steady >= self._settle_rows:
            for held in excursion.held:
                self._baseline.accept(held)
            self._excursion = None

    def _is_habit(self, swing: float) -> bool:
        """Whether this is no worse than bursts that keep coming and going by themselves."""
        length = self._excursion.length if self._excursion else 1
        alike = [
            past
            for past in self._past
            if self._habit_rows <= self._row - past.start < self._memory_rows and 0 < swing / past.peak < 2
        ]
        return len(alike) >= HABIT and length <= 2 * max(past.length - past.calm for past in alike)
