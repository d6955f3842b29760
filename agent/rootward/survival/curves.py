"""Survival curves of the groups that a variable makes."""

import numpy as np

from rootward.model.arrays import Floats, Mask
from rootward.survival.coding import written
from rootward.survival.cohort import CodedCohort, Variable
from rootward.survival.hazards import kaplan_meier
from rootward.survival.result import Curve
from rootward.survival.scores import expected_events

_POINTS, _MOST_CURVES = 121, 4


def curve_times(cohort: CodedCohort) -> Floats:
    return np.linspace(0, cohort.durations.max(), _POINTS)


def curve(cohort: CodedCohort, label: str, members: Mask, at: float) -> Curve:
    durations, events = cohort.durations[members], cohort.events[members]
    times = np.append(curve_times(cohort), at)
    survival = kaplan_meier(durations, events, times)
    known = (times <= durations.max()) | (survival == 0)
    return Curve(
        label=label,
        units=len(events),
        events=int(events.sum()),
        survival=tuple(survival[:-1][known[:-1]].round(5).tolist()),
        failed_by=float(1 - survival[-1]) if known[-1] else None,
    )


def curves_by(cohort: CodedCohort, name: str, at: float) -> tuple[Curve, ...]:
    """From the most failures for their ages to the fewest. Of many groups, those at both ends."""
    expected = expected_events(cohort, np.zeros(len(cohort.events)))

    def excess(group: tuple[str, Mask]) -> float:
        # One more failure on each side keeps tiny groups away from the ends.
        return float((cohort.events[group[1]].sum() + 1) / (expected[group[1]].sum() + 1))

    groups = sorted(_groups(cohort.variables[name]), key=excess, reverse=True)
    if len(groups) > _MOST_CURVES:
        groups = groups[: _MOST_CURVES // 2] + groups[-_MOST_CURVES // 2 :]
    return tuple(curve(cohort, label, members, at) for label, members in groups)


def _groups(variable: Variable) -> list[tuple[str, Mask]]:
    values = variable.values
    if variable.levels:
        return [(level, values == at) for at, level in enumerate(variable.levels)]
    if len(distinct := np.unique(values)) <= _MOST_CURVES:
        return [(written(value), values == value) for value in distinct]
    low, high = np.quantile(values, [1 / 3, 2 / 3], method="lower")
    thirds = [
        (f"up to {low:.4g}", values <= low),
        (f"{low:.4g} to {high:.4g}", (values > low) & (values <= high)),
        (f"over {high:.4g}", values > high),
    ]
    if low == distinct[-1]:
        thirds = [(f"under {low:.4g}", values < low), (f"{low:.4g}", values == low)]
    return [(label, members) for label, members in thirds if members.any()]
