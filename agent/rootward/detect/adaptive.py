"""A detector for series that have no stated limit: it learns their usual range.

A row is unusual when it lies outside the values seen lately, and much further from the last
hour's level than the series tends to swing. Two unusual rows begin an excursion, which the
baseline never learns from unless it stays and settles.
"""

import copy
import math
from collections import deque
from dataclasses import dataclass

from river import drift

from rootward.detect.normal_range import WARM_UP_ROWS, NormalRange

MEMORY_SECONDS = 7 * 86400
MEMORY_ROWS = 5760
LEVEL_SECONDS = 3600
LEARNING_DELAY_SECONDS = 1800
CALM_SECONDS = 300
SETTLE_SECONDS = 7200
"""How long a change must hold steady to become the new normal."""
LONGEST_SECONDS = 6 * 3600
"""A change that never holds steady becomes the new normal after this."""
PROBATION_SECONDS = 86400
"""A new normal that ends within this time was an incident after all, and is forgotten."""
HABIT = 3
"""After this many like it, an excursion is something that the series just does."""
HABIT_SECONDS = 3 * 3600
"""How old those must be, so that an outage that comes in waves is not taken for a habit."""
SPIKE_ROWS = 2
"""How long a value is let pass, if lone spikes have reached it before."""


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


@dataclass
class _Probation:
    """The baseline from before a new normal, kept in case the series goes back to it."""

    former: NormalRange
    excursion: _Excursion
    rows_back: int = 0


class AdaptiveDetector:
    """Judges one series, row by row. The same rows always rebuild the same detector."""

    def __init__(self, step: float) -> None:
        def rows(seconds: float, least: int) -> int:
            return max(least, round(seconds / step))

        self._memory_rows = rows(MEMORY_SECONDS, WARM_UP_ROWS)
        self._delay_rows = rows(LEARNING_DELAY_SECONDS, SPIKE_ROWS + 2)
        self._calm_rows = rows(CALM_SECONDS, 2)
        self._settle_rows = rows(SETTLE_SECONDS, 12)
        self._longest_rows = rows(LONGEST_SECONDS, 12)
        self._habit_rows = rows(HABIT_SECONDS, 0)
        self._probation_rows = rows(PROBATION_SECONDS, 0)
        self._level_rows = rows(LEVEL_SECONDS, 12)
        self._baseline = NormalRange(min(self._memory_rows, MEMORY_ROWS), self._level_rows)
        self._probation: _Probation | None = None
        self._row = 0
        self._waiting: deque[float] = deque()
        self._streak = 0
        self._was_unusual = False
        self._excursion: _Excursion | None = None
        self._past: deque[_Excursion] = deque(maxlen=100)

    def update(self, value: float) -> bool | None:
        """Whether the next row is a breach; None for a gap, and while it is still learning."""
        self._row += 1
        if not math.isfinite(value):
            return None
        if self._baseline.rows < WARM_UP_ROWS:
            self._baseline.learn(value)
            return None
        if self._probation:
            self._reconsider(self._probation, value)
        self._streak = self._streak + 1 if self._baseline.is_unusual(value) else 0
        unusual = self._streak > (SPIKE_ROWS if value in self._baseline.spikes else 0)
        swing = value - self._baseline.level
        if unusual and self._was_unusual and self._excursion is None:
            self._excursion = _Excursion(self._row, swing, self._settle_rows)
            self._waiting.clear()
        self._was_unusual = unusual
        if self._excursion is None:
            self._learn_later(value)
        else:
            self._follow(self._excursion, value, swing, unusual)
        return unusual and not self._is_habit(swing)

    def _learn_later(self, value: float) -> None:
        """Rows wait their turn, so that the lead-in of a fault can't raise the bar for it."""
        self._waiting.append(value)
        if len(self._waiting) > min(self._delay_rows, self._baseline.rows // 4):
            self._baseline.learn(self._waiting.popleft())

    def _follow(self, excursion: _Excursion, value: float, swing: float, unusual: bool) -> None:
        excursion.update(value, swing, unusual)
        if excursion.calm >= self._calm_rows:
            self._past.append(excursion)
        elif excursion.steady >= self._settle_rows or excursion.length >= self._longest_rows:
            self._probation = self._probation or _Probation(
                copy.deepcopy(self._baseline), excursion
            )
            self._baseline.move_to(list(excursion.held))
        else:
            return
        excursion.held.clear()
        self._excursion = None

    def _reconsider(self, probation: _Probation, value: float) -> None:
        probation.excursion.length += 1
        probation.rows_back = 0 if probation.former.is_unusual(value) else probation.rows_back + 1
        if probation.rows_back >= self._level_rows // 2:
            self._baseline, self._probation = probation.former, None
            self._waiting.clear()
            self._past.append(probation.excursion)
        elif probation.excursion.length > self._probation_rows:
            self._probation = None

    def _is_habit(self, swing: float) -> bool:
        """Whether this is no worse than bursts that keep coming and going by themselves."""
        length = self._excursion.length if self._excursion else 1
        alike = [
            past
            for past in self._past
            if self._habit_rows <= self._row - past.start < self._memory_rows
            and 0 < swing / past.peak < 2
        ]
        return len(alike) >= HABIT and length <= 2 * max(past.length - past.calm for past in alike)
