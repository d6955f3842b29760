"""The time axis that a report's charts share: the incident up close, and earlier hours squeezed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rootward.model.arrays import Floats
from rootward.publish.pages.axes import Scale, Tick, clock_ticks
from rootward.publish.pages.chart import Mark

_BREAK, _BREAK_WIDTH = 0.27, 0.02
_LEAST_LEAD_ROWS = 8
_LAST_MARK = 0.82
"""Of the close view's width. Further right, a mark's label would not fit on a phone."""


@dataclass(frozen=True)
class Timeline:
    close: Scale
    earlier: Scale | None

    @classmethod
    def of(
        cls,
        times: Floats,
        onset: float | None,
        alerted: float | None,
        recovered: float | None = None,
        others: Sequence[float] = (),
    ) -> "Timeline":
        """`others` are further moments to have in the close view."""
        first, last = float(times[0]), float(times[-1])
        step = usual_step(times)
        moments = [
            time
            for time in (onset, alerted, *others)
            if time is not None and first <= time <= last + _LEAST_LEAD_ROWS * step
        ]
        began, latest = min(moments, default=first), max(moments, default=first)
        start = began - max(0.75 * ((recovered or last) - began), _LEAST_LEAD_ROWS * step)
        before = times[times < start]
        if len(before) <= 2 * _LEAST_LEAD_ROWS or before[-1] - first < 0.75 * (last - start):
            # Too little to be worth a break. A mark's label needs room on its left.
            start, earlier = min(first, began - (last - began) / 4 * bool(moments)), None
        else:
            earlier = Scale(first, float(before[-1]), end=_BREAK - _BREAK_WIDTH / 2)
        end = max(last + step / 2, start + (latest - start) / _LAST_MARK)
        return cls(Scale(start, end, start=_BREAK + _BREAK_WIDTH / 2 if earlier else 0), earlier)

    def across(self, times: Floats) -> Floats:
        close = self.close(times)
        return (
            np.where(times < self.close.low, self.earlier(times), close) if self.earlier else close
        )

    def at(self, time: float) -> float:
        return float(self.across(np.array(time)).clip(0, 1))

    def marks(
        self, onset: float | None, alerted: float | None = None, recovered: float | None = None
    ) -> list[Mark]:
        looks = (
            ("onset", "before", onset),
            ("alert", "after", alerted),
            ("recovered", "inside", recovered),
        )
        return [
            Mark(self.at(time), label, style)
            for label, style, time in looks
            if time is not None and (self.earlier or self.close).low <= time <= self.close.high
        ]

    @property
    def break_at(self) -> float | None:
        return _BREAK if self.earlier else None

    @property
    def ticks(self) -> list[Tick]:
        return [Tick(0.11, "earlier")] * bool(self.earlier) + clock_ticks(self.close)


def usual_step(times: Floats) -> float:
    steps = np.diff(times)
    return float(np.median(steps[steps > 0])) if steps.any() else 1.0
