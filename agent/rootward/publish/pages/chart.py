"""A line chart, as `chart.html` draws it. Positions run from 0 to 1, rightwards and upwards.

Lines stretch with the page and labels don't, so one drawing serves a phone and a desktop.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from rootward.model.arrays import Floats, Ints
from rootward.publish.pages.axes import Tick

_UNITS = 1000
"""The width and height of the template's `viewBox`."""
_COLUMNS = 300


class Line(NamedTuple):
    path: Markup
    style: str
    """A class of `chart.css`: such as `plain` or `strong`, or several."""


class Mark(NamedTuple):
    """A vertical line."""

    at: float
    label: str
    style: str
    """`before` puts the label left of a solid line, `after` right of a dashed one, and
    `inside` within the plot, where it is clear of the other two."""


class Readings(NamedTuple):
    """The points that `readout.js` can give."""

    start: float
    points: Markup
    """Between `|`: thousandths across and up, seconds from `start` and the value, between `;`."""


@dataclass(frozen=True, kw_only=True)
class Chart:
    description: str
    """For those who can't see it."""
    lines: Sequence[Line]
    x_ticks: Sequence[Tick]
    y_ticks: Sequence[Tick]
    marks: Sequence[Mark] = ()
    band: tuple[float, float] | None = None
    limits: Sequence[float] = ()
    shaded: tuple[float, float] | None = None
    break_at: float | None = None
    """Where the horizontal scale changes."""
    note: str = ""
    readings: Readings | None = None

    @property
    def widest_label(self) -> str:
        return max((tick.label for tick in self.y_ticks), key=len, default="")


def trace(x: Floats, y: Floats, gap: float = np.inf) -> Markup:
    """SVG path data through finite points, `x` ascending, broken at steps wider than `gap`."""
    if not len(x):
        return Markup()
    stretch = np.cumsum(np.diff(x, prepend=x[0]) > max(gap, 1 / _COLUMNS))
    kept = _extremes(np.floor(x * _COLUMNS), y)
    starts = np.diff(stretch[kept], prepend=-1) > 0
    across = np.rint(x[kept] * _UNITS).astype(int)
    down = np.rint((1 - y[kept].clip(-0.05, 1.05)) * _UNITS).astype(int)
    # A stroke of no length shows as a dot, so a lone value between two gaps is not lost.
    return Markup(
        "".join(
            f"M{a} {b}h0" if start else f"L{a} {b}"
            for a, b, start in zip(across.tolist(), down.tolist(), starts.tolist(), strict=True)
        )
    )


def readings(x: Floats, y: Floats, times: Floats, value: Callable[[int], str]) -> Readings:
    """Of the same points that `trace` keeps. `value` writes that of a row."""
    kept = _extremes(np.floor(x * _COLUMNS), y)
    across, up = (np.rint(part[kept].clip(0, 1) * _UNITS).astype(int).tolist() for part in (x, y))
    seconds = (times[kept] - times[0]).round(3).tolist()
    points = zip(across, up, seconds, kept.tolist(), strict=True)
    text = "|".join(f"{a};{b};{time:.13g};{value(row)}" for a, b, time, row in points)
    return Readings(float(times[0]), Markup.escape(text))


def _extremes(columns: Floats, y: Floats) -> Ints:
    """The lowest and highest point of each column, which keeps every spike; and both ends."""
    order = np.lexsort((y, columns))
    firsts = np.flatnonzero(np.diff(columns, prepend=-np.inf))
    lasts = np.append(firsts[1:], len(y)) - 1
    return np.unique(np.concatenate([order[firsts], order[lasts], [0, len(y) - 1]]))
