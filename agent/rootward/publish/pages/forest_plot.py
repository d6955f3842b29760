"""Puts the effects of a root cause graph on one logarithmic axis. Positions run from 0 to 1."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from rootward.publish.pages.axes import Scale, Tick
from rootward.publish.text import survival_wording as say
from rootward.survival.result import Comparison, Effect, Estimate
from rootward.survival.wording.headline import factor

_NARROWEST, _WIDEST = (math.log(0.8), math.log(2.1)), (math.log(0.01), math.log(1000))


class Whisker(NamedTuple):
    style: str
    low: float
    high: float
    """The ends of the interval."""
    least: float
    most: float
    """The ends of the estimate, which differ where it is a range."""
    runs_off: bool
    """Even the least of the estimate is beyond the axis."""


class ForestPlot:
    def __init__(self, effects: Sequence[Effect]) -> None:
        rows = [(effect, row) for effect in effects for row in say.shown(effect)]
        # The estimate of a rare or spared level can be anything, and would squeeze all others.
        firm = [(effect, row) for effect, row in rows if row.is_bounded and not row.is_rare]
        logs = [*_NARROWEST]
        for effect, row in firm or rows:
            logs += [end for estimate in say.ends(row) for end in estimate.interval]
            if direct := say.all_else_equal(effect, row):
                logs.append(direct.log_hazard_ratio)
        self._scale = Scale(max(min(logs), _WIDEST[0]), min(max(logs), _WIDEST[1]), 0.06, 0.94)

    @property
    def ticks(self) -> list[Tick]:
        low, high = self._scale.low, self._scale.high
        step = next(step for step in map(math.log, (2, 4, 10, 100)) if high - low < 6 * step)
        logs = [n * step for n in range(math.ceil(low / step), math.floor(high / step) + 1)]
        return [Tick(self._scale.at(log), factor(log, 4)) for log in logs]

    def whiskers(self, effect: Effect, row: Comparison) -> list[Whisker]:
        found = [self._whisker("rare" if row.is_rare else "total", *say.ends(row))]
        if direct := say.all_else_equal(effect, row):
            found.append(self._whisker("direct", direct, direct))
        return found

    def _whisker(self, style: str, least: Estimate, most: Estimate) -> Whisker:
        logs = least.interval[0], most.interval[1], least.log_hazard_ratio, most.log_hazard_ratio
        low, high, left, right = (min(max(self._scale.at(log), 0), 1) for log in logs)
        return Whisker(style, low, high, left, right, runs_off=left == 1)
