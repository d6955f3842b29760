"""The baseline and the incident, cleaned and whitened for learning."""

from dataclasses import dataclass

import numpy as np

from rootward.arrays import Floats, Ints, Mask
from rootward.baseline.moments import Moments, StoredMoments, finite_or_gap, with_lags
from rootward.baseline.window import Window
from rootward.causal.structure.whitening import Innovations, informative_lags, whiten

LEAST_ROWS = 30
LEAST_SEEN = 0.5
ROWS_PER_SERIES = 3
RIDGE = 1e-9
"""Added to each variance, so that exact copies leave the matrices invertible."""


@dataclass(frozen=True)
class Periods:
    """The series that can be modelled, in units of their baseline's spread around its mean."""

    series: Ints
    """Positions in the window."""
    coverage: float
    """The share of usable series that the baseline had enough rows for."""
    baseline: Floats
    """`[series, row]`, with gaps filled."""
    incident: Floats
    baseline_seen: Mask
    incident_seen: Mask
    level_covariance: Floats
    """Of the baseline before whitening."""
    innovations: tuple[Innovations, ...]
    """The baseline's, then the incident's if it is long enough to learn from."""


def read_periods(
    window: Window,
    series: Ints,
    outcome: int,
    baseline_rows: Ints,
    incident_rows: Ints,
    stored: StoredMoments,
) -> Periods | None:
    """None if the outcome itself, or all else, can't be modelled."""
    paired_rows = _following(baseline_rows)
    if len(paired_rows) < LEAST_ROWS or len(incident_rows) == 0:
        return None
    # In order of name, so that ties fall the same way however the series were listed.
    series = np.array(sorted(set(series.tolist()), key=lambda i: window.series[i].name))
    values = finite_or_gap(window.read(series))
    seen = ~np.isnan(values)
    usable = _usable(values, seen, paired_rows, incident_rows)
    if not usable[series == outcome].all() or usable.sum() < 2:
        return None
    series, values, seen = series[usable], values[usable], seen[usable]
    _fill_gaps(values, seen, baseline_rows)
    _fill_gaps(values, seen, incident_rows)
    standard = _standardise(values, paired_rows)

    room = len(paired_rows) // ROWS_PER_SERIES
    if len(series) > room:
        kept = _most_relevant(standard, series == outcome, paired_rows, incident_rows, room)
        series, values, seen, standard = series[kept], values[kept], seen[kept], standard[kept]

    names = [window.series[i].name for i in series]
    covariance = stored.over(names, values, window.times, paired_rows).covariance
    size = len(series)
    spread = np.tile(np.sqrt(covariance.diagonal()[:size]), 2)
    covariance = covariance / np.outer(spread, spread) + RIDGE * np.eye(2 * size)
    lags = informative_lags(covariance, len(paired_rows))
    innovations = [whiten(standard, paired_rows, covariance, lags)]
    later_rows = _following(incident_rows)
    if len(later_rows) >= 2 * LEAST_ROWS + ROWS_PER_SERIES * len(lags):
        later = Moments.of(with_lags(standard, later_rows))
        ridge = RIDGE * np.diag(1 + later.covariance.diagonal())
        innovations.append(whiten(standard, later_rows, later.covariance + ridge, lags))
    return Periods(
        series=series,
        coverage=size / int(usable.sum()),
        baseline=standard.take(baseline_rows, axis=1),
        incident=standard.take(incident_rows, axis=1),
        baseline_seen=seen.take(baseline_rows, axis=1),
        incident_seen=seen.take(incident_rows, axis=1),
        level_covariance=covariance[:size, :size],
        innovations=tuple(innovations),
    )


def _following(rows: Ints) -> Ints:
    """The rows whose predecessor is one of `rows` too."""
    return rows[np.flatnonzero(np.diff(rows) == 1) + 1]


def _usable(values: Floats, seen: Mask, baseline_rows: Ints, incident_rows: Ints) -> Mask:
    baseline = values.take(baseline_rows, axis=1)
    varies = np.fmax.reduce(baseline, axis=1) - np.fmin.reduce(baseline, axis=1) > 1e-100
    enough = seen.take(baseline_rows, axis=1).mean(axis=1) >= LEAST_SEEN
    usable: Mask = varies & enough & seen.take(incident_rows, axis=1).any(axis=1)
    return usable


def _fill_gaps(values: Floats, seen: Mask, rows: Ints) -> None:
    present = seen.take(rows, axis=1)
    for i in np.flatnonzero(~present.all(axis=1)):
        known, unknown = rows[present[i]], rows[~present[i]]
        values[i, unknown] = np.interp(unknown, known, values[i, known])


def _standardise(values: Floats, rows: Ints) -> Floats:
    standard = values - values[:, rows[:1]]
    baseline = standard.take(rows, axis=1)
    standard -= baseline.mean(axis=1, keepdims=True)
    standard /= baseline.std(axis=1, keepdims=True)
    return np.clip(standard, -1e9, 1e9, out=standard)


def _most_relevant(
    standard: Floats, is_outcome: Mask, baseline_rows: Ints, incident_rows: Ints, count: int
) -> Ints:
    baseline = standard.take(baseline_rows, axis=1)
    relatedness = np.abs(baseline @ baseline[is_outcome][0]) / len(baseline_rows)
    movement = np.log1p(np.mean(standard.take(incident_rows, axis=1) ** 2, axis=1))
    relevance = np.where(is_outcome, np.inf, np.round(movement + 2 * relatedness, 6))
    return np.sort(np.argsort(-relevance, kind="stable")[:count])
