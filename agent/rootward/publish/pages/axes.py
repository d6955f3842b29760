"""Where values and times go on a chart, and which of them get a label."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np

from rootward.model.arrays import Floats

Writer = Callable[[float, int], str]
"""Writes a value to so many digits."""

_DAY = 86400
_CLOCK_STEPS = (
    *(1, 2, 5, 10, 15, 30),
    *(60 * minutes for minutes in (1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720)),
)
# Minutes, hours and binary units, in which a power of ten is not round.
_UNITS = (60, 3600, 2**10, 2**20, 2**30, 2**40)


class Tick(NamedTuple):
    at: float
    """From 0 at the left or bottom to 1 at the right or top."""
    label: str
    minor: bool = False
    """Left out of a narrow chart."""


@dataclass(frozen=True)
class Scale:
    """Puts `low` to `high` on the part of an axis from `start` to `end`."""

    low: float
    high: float
    start: float = 0
    end: float = 1
    log: bool = False

    def __call__(self, values: Floats) -> Floats:
        low, high = self.low, self.high
        if self.log:
            values = np.log(np.maximum(values, low / 10))
            low, high = math.log(low), math.log(high)
        return self.start + (values - low) / (high - low) * (self.end - self.start)

    def at(self, value: float) -> float:
        return float(self(np.array(value)))


def value_scale(low: float, high: float, log: bool = False) -> Scale:
    """A scale with room around the values. It starts at zero unless that would flatten them."""
    if log:
        return Scale(low / 1.5, high * 1.5, log=True)
    if high - low <= max(abs(high) * 1e-12, 1e-100):
        reach = 2 * high if abs(high) > 1e-100 else 1
        low, high = min(reach, 0), max(reach, 0)
    if 0 <= low < high / 3:
        low = 0
    room = (high - low) * 0.07
    return Scale(low - room, high + room)


def value_ticks(scale: Scale, write: Writer) -> list[Tick]:
    """Two to five values that are round in the unit that `write` gives them."""
    if scale.log:
        first, last = math.ceil(math.log10(scale.low)), math.floor(math.log10(scale.high))
        values = [10.0**power for power in range(first, last + 1, (last - first) // 4 + 1)]
    else:
        largest = max(abs(scale.low), abs(scale.high))
        units = [unit for unit in _UNITS if 2 * unit <= largest and write(unit, 6).startswith("1 ")]
        values = _round_values(scale, max(units, default=1))
    labels = _labels(values, write)
    return [Tick(scale.at(value), label) for value, label in zip(values, labels, strict=True)]


def clock_ticks(scale: Scale) -> list[Tick]:
    """Round times in UTC, clear of the scale's ends."""
    length = scale.high - scale.low
    least = length / 6 if length > 180 else length / 4
    step = next((s for s in _CLOCK_STEPS if s >= least), None) or _DAY * math.ceil(least / _DAY)
    pattern = "%H:%M:%S" if step < 60 else "%H:%M" if step < _DAY else "%b %d"
    margin = length * (0.14 if step < 60 else 0.1)
    times = _multiples(step, scale.low + margin, scale.high - margin)
    crowded = step < length / (2.5 if step < 60 else 4)
    return [
        Tick(
            scale.at(time), f"{datetime.fromtimestamp(time, UTC):{pattern}}", crowded and n % 2 > 0
        )
        for n, time in enumerate(times)
    ]


def _round_values(scale: Scale, unit: float) -> list[float]:
    least = (scale.high - scale.low) / 5 / unit
    power = 10.0 ** math.floor(math.log10(least))
    step = next(power * factor for factor in (1, 2, 5, 10, 20) if power * factor > least)
    return _multiples(step * unit, scale.low, scale.high)


def _multiples(step: float, low: float, high: float) -> list[float]:
    return [n * step for n in range(math.ceil(low / step), math.floor(high / step) + 1)]


def _labels(values: Sequence[float], write: Writer) -> list[str]:
    for digits in (4, 6, 9, 14):
        labels = [write(value, digits) if value else "0" for value in values]
        if len(set(labels)) == len(labels):
            break
    return labels
