"""How far, how surely and since when some series left their baselines."""

from typing import NamedTuple

import numpy as np

from rootward.diagnose.onsets import FAR, is_changed, leads
from rootward.model.arrays import Floats, Ints, Mask
from rootward.stats import shift
from rootward.stats.correlation import autocorrelation, independent_part, unit_deviations, unit_rows

SPREAD_FLOOR = 0.001
"""Of the level or of the change, whichever is less, so that a flat series doesn't explode."""
FOCUS = 5.0
"""How many rows one counts for while the outcome is outlying: a window can outlast the fault."""
STRICTNESS, CLEAR_OUTCOME = 1.5, 2.0
"""The power to which likeness is raised once the outcome's size is clear. The course of an outcome
that barely moved is not worth following."""
LEAST_SPAN = 5
"""Rows that show a level."""
LEAST_SEEN = 0.5
"""A series is judged by the rows that it has, but a few of them don't count for all."""


class Floors(NamedTuple):
    """For each series, the least spread that a change is measured by."""

    relative: Floats
    """As a part of its level."""
    absolute: Floats


class Departures(NamedTuple):
    """One entry for each series. A size is the root mean square of log(1 + |z|) in the incident."""

    normal_rows: Ints
    incident_rows: Ints
    onset: Ints
    """In rows from the incident's first. Negative if it moved within the baseline."""
    before: Floats
    """The baseline's median."""
    after: Floats
    """Its typical value since its onset, while the outcome is bad."""
    change: Floats
    """Its mean departure, in its own unit."""
    size: Floats
    plain_size: Floats
    """Against the series' own spread, however small that is beside its level."""
    rare: Floats
    """The part of the incident that lies outside the middle 99% of the baseline."""
    outlying: Floats
    """The part that is rare, and `FAR` spreads from the median too."""
    p_value: Floats
    follows: Floats
    """From 0 to 1: how much like the outcome it moved, in the rows where both are known."""
    correlation: Floats
    """With the outcome, over the baseline."""


class Deviations:
    """Some series, each in units of its largest magnitude so that nothing overflows."""

    def __init__(self, normal: Floats, incident: Floats, longest_lead: int = 0) -> None:
        """Takes over the `[series, row]` arrays of both periods."""
        self._unit = np.maximum(_largest(normal), _largest(incident))
        self._unit[self._unit == 0] = 1
        normal /= self._unit[:, None]
        incident /= self._unit[:, None]
        self._incident, self._ordered = incident, np.sort(incident, axis=1)
        self._sorted, self._count = np.sort(normal, axis=1), shift.present(normal)
        self._rows = np.hstack([normal[:, -incident.shape[1] :], incident])
        self._lead = self._clear_early_rows(normal, longest_lead)
        self._level = _quantile(self._sorted, self._count, 0.5)
        self._pattern, length = unit_deviations(normal)

        expected = np.clip(incident, *self._course(normal, longest_lead))
        self._deviation = np.nan_to_num(incident - expected)
        own = length / np.sqrt(np.maximum(self._count, 1))
        scale = np.where(np.abs(self._level) > 0, np.abs(self._level), _largest(self._deviation))
        # The constant is above rounding error, which is all the change that a flat series has.
        self._spread = np.maximum(own, SPREAD_FLOOR * np.minimum(scale, _largest(self._deviation)))
        self._spread += 1e-15
        low, high = (_quantile(self._sorted, self._count, q)[:, None] for q in (0.005, 0.995))
        self.rare = (incident < low) | (incident > high)
        self.outlying = self.rare & (np.abs(self._deviation) > FAR * self._spread[:, None])

    @property
    def weights(self) -> Floats:
        """Of the incident's rows, if the first series is the outcome."""
        weights: Floats = np.where(self.outlying[0], FOCUS, 1)
        weights /= weights.sum()
        return weights

    def departures(self, outcome: "Deviations", floors: Floors) -> Departures:
        distance, weights = np.abs(self._deviation), outcome.weights
        known = ~np.isnan(self._incident)
        # A service in trouble misses scrapes, which must not pass for calm.
        seen = np.maximum(known @ weights, LEAST_SEEN)
        change = self._deviation @ weights / seen
        floor = np.fmax(floors.relative * np.abs(self._level), floors.absolute / self._unit)
        changed = is_changed(self._incident - self._level[:, None], change, self._spread) == 1
        first = changed.argmax(axis=1)
        count = shift.present(self._ordered)
        worth = independent_part(autocorrelation(self._pattern))
        return Departures(
            normal_rows=self._count,
            incident_rows=count,
            onset=np.where(self._lead > 0, -self._lead, first),
            before=self._level * self._unit,
            after=self._typical(first, outcome.outlying[0]) * self._unit,
            change=change * self._unit,
            size=_size(distance, np.maximum(self._spread, floor), weights, seen),
            plain_size=_size(distance, self._spread, weights, seen),
            rare=(self.rare @ weights / seen).round(9),
            outlying=(self.outlying @ weights / seen).round(9),
            p_value=shift.ks_p_value(
                shift.ks_distance(self._sorted, self._ordered),
                np.maximum(self._count * worth, 1),
                np.maximum(count * worth, 1),
            ),
            follows=self._follows(outcome),
            correlation=self._pattern @ outcome._pattern[0],
        )

    def _follows(self, outcome: "Deviations") -> Floats:
        # Services are scraped at different moments, so a change may show a row apart.
        likeness = np.max([self._likeness(outcome, lag) for lag in (-1, 0, 1)], axis=0)
        size = _size(np.abs(outcome._deviation), outcome._spread, outcome.weights, np.ones(1))[0]
        follows: Floats = likeness ** (STRICTNESS * min(size, CLEAR_OUTCOME) / CLEAR_OUTCOME)
        return follows

    def _likeness(self, outcome: "Deviations", lag: int) -> Floats:
        """Half for the same course within the incident, and half for moving at the same time."""
        pair = self._rows, _delayed(outcome._rows, lag)
        gaps = np.isnan(pair[0] + pair[1])
        timing = [unit_deviations(np.where(gaps, np.nan, rows))[0] for rows in pair]
        known = ~gaps[:, -self._incident.shape[1] :]
        pair = self._deviation, _delayed(outcome._deviation, lag)
        course = [unit_rows(rows * known) for rows in pair]
        cosines: Floats = np.abs([np.einsum("ij,ij->i", *pair) for pair in (course, timing)])
        return cosines.sum(axis=0) / 2

    def _clear_early_rows(self, normal: Floats, longest: int) -> Ints:
        """Takes the rows since each series' own onset out of its baseline, and counts them."""
        lead = np.zeros(len(normal), np.intp)
        if not longest:
            return lead
        low, level, high = (_quantile(self._sorted, self._count, q) for q in (0.16, 0.5, 0.84))
        change = _median(self._ordered) - level
        # The early rows widen only the side towards which the series went.
        spread = np.where(change > 0, level - low, high - level)
        moved = np.flatnonzero(np.abs(change) > FAR * spread)
        recent = normal[moved, -longest - 1 :] - level[moved, None]
        lead[moved] = leads(is_changed(recent, change[moved], spread[moved]))
        # What changed longer ago than that is the new normal.
        lead[lead > longest] = 0
        early = np.flatnonzero(lead)
        is_bad = np.arange(normal.shape[1], 0, -1) <= lead[early, None]
        normal[early] = np.where(is_bad, np.nan, normal[early])
        self._sorted[early] = np.sort(normal[early], axis=1)
        self._count[early] = shift.present(normal[early])
        return lead

    def _course(self, normal: Floats, longest_lead: int) -> tuple[Floats, Floats]:
        """The range of levels that is no change: from the median to where a drift or step led."""
        spans = max(normal.shape[1] // 3, 1), max(longest_lead + 1, LEAST_SPAN)
        levels = [self._level, *(_median(np.sort(normal[:, -rows:], axis=1)) for rows in spans)]
        return np.fmin.reduce(levels)[:, None], np.fmax.reduce(levels)[:, None]

    def _typical(self, first: Ints, is_bad: Mask) -> Floats:
        """The median, or the mean for a series that only ticks."""
        shown = ~np.isnan(self._incident) & (np.arange(len(is_bad)) >= first[:, None])
        shown &= is_bad | ~(shown & is_bad).any(axis=1, keepdims=True)
        values = np.where(shown, self._incident, np.nan)
        median = _median(np.sort(values, axis=1))
        mean = np.nansum(values, axis=1) / np.maximum(shown.sum(axis=1), 1)
        return np.where(median == self._level, mean, median)


def _delayed(rows: Floats, lag: int) -> Floats:
    """The rows at the edge are repeated."""
    return rows[:, (np.arange(rows.shape[1]) - lag).clip(0, rows.shape[1] - 1)]


def _size(distance: Floats, spread: Floats, weights: Floats, seen: Floats) -> Floats:
    size: Floats = np.sqrt(np.log1p(distance / spread[:, None]) ** 2 @ weights / seen)
    return size


def _median(ordered: Floats) -> Floats:
    return _quantile(ordered, shift.present(ordered), 0.5)


def _quantile(ordered: Floats, count: Ints, q: float) -> Floats:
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
