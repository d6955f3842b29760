"""The baseline and the incident, cleaned and whitened for learning."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from rootward.baseline.moments import Moments, StoredMoments, with_lags
from rootward.baseline.window import Window
from rootward.crrc import gaps
from rootward.crrc.whitening import Innovations, informative_lags, whiten
from rootward.model.arrays import Floats, Ints, Mask, finite_or_gap

OUTCOME = 0
COPY_TOLERANCE = 1e-6
LEAST_ROWS = 30
LEAST_SEEN = 0.5
ROWS_PER_SERIES = 3
RIDGE = 1e-9
"""Added to each variance, so that exact copies leave the matrices invertible."""


@dataclass(frozen=True)
class Periods:
    """The series that can be modelled, in units of their baseline's spread around its mean."""

    series: Ints
    """Positions in the window, with the outcome first. Later steps number the series as here."""
    stand_ins: Mapping[int, int]
    """The series modelled in place of each usable one: itself, unless it is a copy of another."""
    coverage: float
    """The share of distinct series that the baseline had enough rows for."""
    baseline: Floats
    """`[series, row]`, with gaps filled."""
    incident: Floats
    baseline_seen: Mask
    incident_seen: Mask
    level_covariance: Floats
    """Of the baseline before whitening."""
    innovations: tuple[Innovations, ...]
    """The baseline's, then the incident's if it is long enough to learn from."""

    @property
    def has_gaps(self) -> bool:
        return not (self.baseline_seen.all() and self.incident_seen.all())


def read_periods(
    window: Window,
    series: Ints,
    outcome: int,
    baseline_rows: Ints,
    incident_rows: Ints,
    stored: StoredMoments,
    *,
    refined: bool = True,
) -> Periods | None:
    """None if the outcome itself, or all else, can't be modelled.

    Unless `refined`, gaps are only interpolated, which is much quicker.
    """
    paired_rows = _following(baseline_rows)
    if len(paired_rows) < LEAST_ROWS or len(incident_rows) == 0:
        return None
    # In order of name, so that ties fall the same way however the series were listed.
    others = sorted(set(series.tolist()) - {outcome}, key=lambda i: window.series[i].name)
    series = np.array([outcome, *others])
    values = finite_or_gap(window.read(series))
    seen = ~np.isnan(values)
    usable = _usable(values, seen, paired_rows, incident_rows)
    if not usable[OUTCOME]:
        return None
    series, values, seen = series[usable], values[usable], seen[usable]
    gaps.interpolate(values, seen, baseline_rows)
    gaps.interpolate(values, seen, incident_rows)

    standard = _standardise(values, paired_rows)
    # The search depends on the order, which names must not decide unless the values can't.
    likeness = np.abs(standard[:, paired_rows] @ standard[OUTCOME, paired_rows]) / len(paired_rows)
    likeness[OUTCOME] = np.inf
    order = np.argsort(-likeness.round(6), kind="stable")
    series, values, seen, standard = series[order], values[order], seen[order], standard[order]
    baseline, incident = standard.take(paired_rows, axis=1), standard.take(incident_rows, axis=1)
    originals = _originals(baseline, incident)
    distinct = np.unique(originals)
    kept = distinct[_most_relevant(baseline[distinct], incident[distinct])]
    if len(kept) < 2:
        return None
    stand_ins = dict(zip(series.tolist(), series[originals].tolist(), strict=True))
    series, values, seen = series[kept], values[kept], seen[kept]
    for rows in (baseline_rows, incident_rows):
        if refined and len(rows) >= ROWS_PER_SERIES * len(series):
            gaps.refine(values, seen, rows)
    standard = standard[kept] if seen.all() or not refined else _standardise(values, paired_rows)

    names = [window.series[i].name for i in series]
    covariance = stored.over(names, values, window.times, paired_rows).covariance
    size = len(series)
    spread = np.tile(np.sqrt(covariance.diagonal()[:size]), 2)
    covariance = covariance / np.outer(spread, spread) + RIDGE * np.eye(2 * size)
    return Periods(
        series=series,
        stand_ins=stand_ins,
        coverage=size / len(distinct),
        baseline=standard.take(baseline_rows, axis=1),
        incident=standard.take(incident_rows, axis=1),
        baseline_seen=seen.take(baseline_rows, axis=1),
        incident_seen=seen.take(incident_rows, axis=1),
        level_covariance=covariance[:size, :size],
        innovations=_innovations(standard, covariance, paired_rows, _following(incident_rows)),
    )


def _innovations(
    standard: Floats, covariance: Floats, baseline_rows: Ints, incident_rows: Ints
) -> tuple[Innovations, ...]:
    lags = informative_lags(covariance, len(baseline_rows))
    normal = whiten(standard, baseline_rows, covariance, lags)
    if len(incident_rows) < 2 * LEAST_ROWS + ROWS_PER_SERIES * len(lags):
        return (normal,)
    later = Moments.of(with_lags(standard, incident_rows)).covariance
    later += RIDGE * np.diag(1 + later.diagonal())
    return normal, whiten(standard, incident_rows, later, lags)


def _following(rows: Ints) -> Ints:
    """The rows whose predecessor is one of `rows` too."""
    return rows[np.flatnonzero(np.diff(rows) == 1) + 1]


def _usable(values: Floats, seen: Mask, baseline_rows: Ints, incident_rows: Ints) -> Mask:
    baseline = values.take(baseline_rows, axis=1)
    varies = np.fmax.reduce(baseline, axis=1) - np.fmin.reduce(baseline, axis=1) > 1e-100
    enough = seen.take(baseline_rows, axis=1).mean(axis=1) >= LEAST_SEEN
    usable: Mask = varies & enough & seen.take(incident_rows, axis=1).any(axis=1)
    return usable


def _standardise(values: Floats, rows: Ints) -> Floats:
    standard = values - values[:, rows[:1]]
    baseline = standard.take(rows, axis=1)
    standard -= baseline.mean(axis=1, keepdims=True)
    standard /= baseline.std(axis=1, keepdims=True)
    return np.clip(standard, -1e9, 1e9, out=standard)


def _originals(baseline: Floats, incident: Floats) -> Ints:
    """For each series, the first that is the same in both periods, apart from its units."""
    correlations = baseline @ baseline.T / baseline.shape[1]
    originals = np.arange(len(baseline))
    for later, earlier in np.argwhere(np.tril(np.abs(correlations) > 1 - COPY_TOLERANCE, -1)):
        if originals[later] == later and originals[earlier] == earlier:
            gap = incident[later] - np.sign(correlations[later, earlier]) * incident[earlier]
            if np.mean(gap**2) < 2 * COPY_TOLERANCE * (1 + np.mean(incident[later] ** 2)):
                originals[later] = earlier
    return originals


def _most_relevant(baseline: Floats, incident: Floats) -> Ints:
    """As many series as the rows allow: those that moved most, or follow the outcome best."""
    rows = baseline.shape[1]
    relatedness = np.abs(baseline @ baseline[OUTCOME]) / rows
    relevance = np.round(np.log1p(np.mean(incident**2, axis=1)) + 2 * relatedness, 6)
    relevance[OUTCOME] = np.inf
    return np.sort(np.argsort(-relevance, kind="stable")[: rows // ROWS_PER_SERIES])
