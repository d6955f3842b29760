"""Survival curves of the groups that a variable makes."""

from typing import NamedTuple

import numpy as np

from rootward.model.arrays import Floats, Mask
from rootward.survival.coding import written
from rootward.survival.cohort import CodedCohort, Variable, is_rare
from rootward.survival.result import AgeWindow, Curve
from rootward.survival.risk_sets import RiskSets, Stretch, observed_stretch

_POINTS, _MOST_CURVES = 121, 4
_STRAGGLERS, _CROWDED = 0.02, 1 / 40


class Group(NamedTuple):
    label: str
    members: Mask
    bounds: tuple[float | None, float | None] | None = None


def age_window(cohort: CodedCohort) -> AgeWindow:
    """All observed ages, unless the failures take up only a part of them."""
    stretch = observed_stretch(cohort.entries, cohort.durations)
    ages = cohort.durations[cohort.events]
    ages = ages[(ages > stretch.start) & (ages <= stretch.end)]
    if not len(ages):
        return AgeWindow(0, stretch.end, is_logarithmic=False)
    first, quarter, last = np.quantile(ages, [_STRAGGLERS, 0.25, 1 - _STRAGGLERS], method="nearest")
    room = (last - first or last) / 5
    start = first - room if first - room > last / 2 else 0
    end = last + room if last + room - start < 0.7 * (stretch.end - start) else stretch.end
    if quarter - start < _CROWDED * (end - start) and not start:
        return AgeWindow(float(first / 2), float(end), is_logarithmic=True)
    return AgeWindow(float(start), float(end), is_logarithmic=False)


def curve_times(cohort: CodedCohort) -> Floats:
    window, end = age_window(cohort), observed_stretch(cohort.entries, cohort.durations).end
    spaced = np.geomspace if window.is_logarithmic else np.linspace
    return np.union1d(np.linspace(0, end, _POINTS), spaced(window.start, window.end, _POINTS))


def median_failure_age(cohort: CodedCohort) -> float:
    """With late entry, where the curve has made half of its fall: many early failures go unseen."""
    everyone, stretch = (
        np.ones_like(cohort.events),
        observed_stretch(cohort.entries, cohort.durations),
    )
    ages, survival = _kaplan_meier(cohort, everyone, stretch)
    if not (cohort.entries.any() and len(ages)):
        return float(np.median(cohort.durations[cohort.events]))
    return float(ages[np.argmax(survival <= (1 + survival[-1]) / 2)])


def _kaplan_meier(cohort: CodedCohort, members: Mask, stretch: Stretch) -> tuple[Floats, Floats]:
    """The ages of the failures in the stretch, and the share that is left after each."""
    sets = RiskSets(cohort.entries[members], cohort.durations[members], cohort.events[members])
    inside = ((sets.ages > stretch.start) | (stretch.start == 0)) & (sets.ages <= stretch.end)
    hazards = sets.baseline(np.ones(members.sum()))[inside]
    return sets.ages[inside], np.cumprod(1 - hazards, dtype=float)


def curves_of(cohort: CodedCohort, groups: list[Group], at: float) -> tuple[Curve, ...]:
    """From one age if they share any, or a group that entered late would look the healthier."""
    stretches = [
        observed_stretch(cohort.entries[g.members], cohort.durations[g.members]) for g in groups
    ]
    latest = max(stretch.start for stretch in stretches)
    if latest < min(stretch.end for stretch in stretches):
        stretches = [Stretch(latest, stretch.end) for stretch in stretches]
    return tuple(
        _curve(cohort, group, stretch, at) for group, stretch in zip(groups, stretches, strict=True)
    )


def _curve(cohort: CodedCohort, group: Group, stretch: Stretch, at: float) -> Curve:
    members = group.members
    ages, left = _kaplan_meier(cohort, members, stretch)
    times = np.append(curve_times(cohort), at)
    survival = np.append(1, left)[np.searchsorted(ages, times, "right")]
    known = (times <= stretch.end) | (survival == 0)
    is_quoted = known[-1] and (at > stretch.start or not stretch.start)
    entered = (cohort.entries < at) | (cohort.entries == 0)
    return Curve(
        label=group.label,
        units=int(members.sum()),
        events=int(cohort.events[members].sum()),
        survival=tuple(survival[:-1][known[:-1]].round(5).tolist()),
        failed_by=float(1 - survival[-1]) if is_quoted else None,
        since=stretch.start,
        at_risk=int((members & entered & (cohort.durations >= at)).sum()),
        bounds=group.bounds,
        is_rare=is_rare(int(members.sum()), len(members)),
    )


def curves_by(cohort: CodedCohort, name: str, at: float) -> tuple[Curve, ...]:
    """From the most failures for their ages to the fewest. Of many groups, those at both ends."""
    expected = cohort.risk_sets.expected()

    def excess(group: Group) -> float:
        # One more failure on each side keeps tiny groups away from the ends.
        return float((cohort.events[group.members].sum() + 1) / (expected[group.members].sum() + 1))

    groups = sorted(_groups(cohort.variables[name]), key=excess, reverse=True)
    if len(groups) > _MOST_CURVES:
        groups = groups[: _MOST_CURVES // 2] + groups[-_MOST_CURVES // 2 :]
    return curves_of(cohort, groups, at)


def _groups(variable: Variable) -> list[Group]:
    values = variable.values
    if variable.levels:
        return [Group(level, values == at) for at, level in enumerate(variable.levels)]
    if len(distinct := np.unique(values).tolist()) <= _MOST_CURVES:
        return [Group(written(value), values == value, (value, value)) for value in distinct]
    low, high = np.quantile(values, [1 / 3, 2 / 3], method="lower").tolist()
    thirds = [
        Group(f"up to {low:.4g}", values <= low, (None, low)),
        Group(f"{low:.4g} to {high:.4g}", (values > low) & (values <= high), (low, high)),
        Group(f"over {high:.4g}", values > high, (high, None)),
    ]
    if low == distinct[-1]:
        thirds = [
            Group(f"under {low:.4g}", values < low, (None, distinct[-2])),
            Group(f"{low:.4g}", values == low, (low, low)),
        ]
    return [group for group in thirds if group.members.any()]
