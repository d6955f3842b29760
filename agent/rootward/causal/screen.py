"""One pass over every series, a chunk at a time: how far, and how surely, it left its baseline."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rootward.arrays import Floats, Ints, Mask
from rootward.baseline.window import Window
from rootward.causal import shift

MIN_NORMAL_ROWS = 10
SERIES_PER_READ = 128
SPREAD_FLOOR = 0.003
"""No spread counts as less than this part of the level, so that a flat series doesn't explode."""
RESOURCE_SPREAD_FLOOR = 0.02
OUTLIER = 3.0
"""Spreads from the median. An outlying row is also beyond all but the baseline's rarest values."""


class Periods(NamedTuple):
    """Row positions."""

    baseline: Ints
    incident: Ints


class Departures(NamedTuple):
    """One entry for each series."""

    normal_rows: Floats
    incident_rows: Floats
    before: Floats
    after: Floats
    size: Floats
    """The root mean square of log(1 + |z|) over the incident: 0.6 for noise, and 5.8 at most."""
    fresh_size: Floats
    """The same, for only as much of the departure as the last normal row didn't have yet."""
    direction: Floats
    follows: Floats
    """The cosine between its deviations and the outcome's, row by row."""
    correlation: Floats
    """With the outcome, over the baseline."""
    outlying: Floats
    """The part of its incident rows that are outliers."""
    p_value: Floats


@dataclass(frozen=True)
class Screen:
    departures: Departures
    shifted: Mask


class _Reference(NamedTuple):
    """The outcome's deviations, each of length 1."""

    baseline: Floats
    incident: Floats


def screen(window: Window, periods: Periods, outcome: int, resource: Mask) -> Screen:
    floors = np.where(resource, RESOURCE_SPREAD_FLOOR, SPREAD_FLOOR)
    own = np.array([outcome])
    reference = _Chunk(window.read(own), periods, floors[own]).as_reference()
    positions = np.arange(len(window.series))
    parts = [
        _Chunk(window.read(some), periods, floors[some]).departures(reference)
        for some in np.split(positions, positions[SERIES_PER_READ::SERIES_PER_READ])
    ]
    found = Departures(*map(np.concatenate, zip(*parts, strict=True)))
    judged = (found.normal_rows >= MIN_NORMAL_ROWS) & (found.incident_rows > 0)
    shifted = np.zeros(len(positions), bool)
    shifted[judged] = shift.discoveries(found.p_value[judged])
    # A few rows can't make a rank test significant, however far out they lie.
    return Screen(found, judged & (shifted | (found.outlying >= 0.1)))


class _Chunk:
    """Some series, each in units of its largest magnitude so that nothing overflows."""

    def __init__(self, values: Floats, periods: Periods, floors: Floats) -> None:
        values[np.isinf(values)] = np.nan
        normal = values.take(periods.baseline, axis=1)
        incident = values.take(periods.incident, axis=1)
        self.unit = np.maximum(_largest(normal), _largest(incident))
        self.unit[self.unit == 0] = 1
        normal /= self.unit[:, None]
        incident /= self.unit[:, None]
        self.normal_count, self.incident_count = shift.present(normal), shift.present(incident)
        self.sorted_normal = np.sort(normal, axis=1)
        self.incident = incident
        self.level = _quantile(self.sorted_normal, self.normal_count, 0.5)
        self.last = normal[:, -1] - self.level

        normal -= self.level[:, None]
        gaps = np.isnan(normal)
        normal[gaps] = 0
        count = np.maximum(self.normal_count, 1)
        normal -= (normal.sum(axis=1) / count)[:, None]
        normal[gaps] = 0
        self.centred = normal
        self.length = _length(normal)
        self.own_spread = self.length / np.sqrt(count)

        self.deviation = incident - self.level[:, None]
        reach = np.fmax(np.abs(self.level), _largest(self.deviation))
        self.spread = np.maximum(self.own_spread, np.maximum(floors * reach, 1e-100))
        self.z = np.nan_to_num(self.deviation / self.spread[:, None])

    def as_reference(self) -> _Reference:
        return _Reference(_ratio(self.centred[0], self.length), _ratio(self.z[0], _length(self.z)))

    def departures(self, outcome: _Reference) -> Departures:
        ordered = np.sort(self.incident, axis=1)
        direction = np.sign(self.z.sum(axis=1))
        fresh = self.z - np.nan_to_num(self.last / self.spread)[:, None]
        return Departures(
            normal_rows=self.normal_count.astype(float),
            incident_rows=self.incident_count.astype(float),
            before=self.level * self.unit,
            after=_quantile(ordered, self.incident_count, 0.5 + direction / 4) * self.unit,
            size=self._size(np.abs(self.z)),
            fresh_size=self._size(np.minimum(np.abs(self.z), np.abs(fresh))),
            direction=direction,
            follows=_ratio(self.z @ outcome.incident, _length(self.z)),
            correlation=_ratio(self.centred @ outcome.baseline, self.length),
            outlying=self._outlying(),
            p_value=self._p_value(ordered),
        )

    def _size(self, distance: Floats) -> Floats:
        return _length(np.log1p(distance)) / np.sqrt(distance.shape[1])

    def _outlying(self) -> Floats:
        low, high = (_quantile(self.sorted_normal, self.normal_count, q) for q in (0.005, 0.995))
        rare = (self.incident < low[:, None]) | (self.incident > high[:, None])
        far = np.abs(self.deviation) > np.maximum(OUTLIER * self.own_spread, 1e-12)[:, None]
        part: Floats = (rare & far).mean(axis=1)
        return part

    def _p_value(self, ordered: Floats) -> Floats:
        worth = shift.independent_part(self.centred)
        return shift.ks_p_value(
            shift.ks_distance(self.sorted_normal, ordered),
            np.maximum(self.normal_count * worth, 1),
            np.maximum(self.incident_count * worth, 1),
        )


def _quantile(ordered: Floats, count: Ints, q: float | Floats) -> Floats:
    """Of sorted rows with their NaNs last; NaN for an empty row."""
    position = np.maximum(count - 1, 0) * q
    rows, low = np.arange(len(ordered)), position.astype(np.intp)
    below, above = ordered[rows, low], ordered[rows, np.ceil(position).astype(np.intp)]
    value: Floats = below + (above - below) * (position - low)
    return value


def _largest(values: Floats) -> Floats:
    high, low = np.fmax.reduce(values, axis=1), np.fmin.reduce(values, axis=1)
    largest: Floats = np.nan_to_num(np.maximum(high, -low))
    return largest


def _length(rows: Floats) -> Floats:
    length: Floats = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    return length


def _ratio(above: Floats, below: Floats) -> Floats:
    return above / np.where(below > 0, below, 1)
