"""The series that a verdict cites, and their figures."""

import math
from collections.abc import Sequence

import numpy as np

from rootward.diagnose.incident import Incident
from rootward.diagnose.screen import FAINT
from rootward.model.verdict import Evidence, Skipped
from rootward.topology.kinds import unit_of

MOST_SERIES = 4
MOST_EXAMPLES = 3


def telling_series(incident: Incident, service: int, first: Sequence[int]) -> list[int]:
    """After the `first`, the strongest of each kind, then of other metrics; no faint ones."""
    own = incident.members(service)
    # A resource says why, and a series that has values is easier to check than a silent one.
    weight = np.where(incident.is_resource, 2, np.where(incident.kin, 1, 0.5) * incident.follows)
    strength = (
        incident.size * weight + 0.1 * (incident.silent & ~incident.screened.stopped)
    ).round(9)
    ranked = sorted(own.tolist(), key=lambda at: (-strength[at], incident.series[at].name))
    least = max(min(incident.size[own].max(initial=0), FAINT), 1e-9)
    by_metric: dict[str, int] = {}
    by_kind: dict[int, int] = {}
    for at in ranked:
        if incident.size[at] >= least and 8 * strength[at] >= strength[ranked[0]]:
            by_metric.setdefault(incident.series[at].metric, at)
            by_kind.setdefault(incident.kinds.signal[at], at)
    cited = [*first[: MOST_SERIES - 1], *by_kind.values(), *by_metric.values()]
    return list(dict.fromkeys(cited))[:MOST_SERIES]


def evidence_of(incident: Incident, at: int) -> Evidence:
    series, seen, is_stopped = incident.series[at], incident.seen, incident.screened.stopped[at]
    before, after = _rounded(seen.before[at], math.nan if is_stopped else seen.after[at])
    return Evidence(
        series=series.metric,
        name=series.name,
        pod=series.pod,
        before=before,
        after=after,
        per_second=series.per_second,
        unit=unit_of(series),
        onset=None if is_stopped else incident.split.time_of(seen.onset[at]),
    )


def skipped_series(incident: Incident) -> tuple[Skipped, ...]:
    screened = incident.screened
    absent = (incident.seen.incident_rows == 0) & ~screened.stopped
    young = ~screened.judged & (incident.seen.incident_rows > 0)
    skipped = []
    for reason, left_out in {
        "no values in the incident": absent,
        "too little history": young,
    }.items():
        if names := sorted(incident.series[at].name for at in np.flatnonzero(left_out).tolist()):
            examples = tuple(names[:MOST_EXAMPLES])
            skipped.append(Skipped(reason=reason, count=len(names), examples=examples))
    return tuple(skipped)


def _rounded(before: float, after: float) -> list[float | None]:
    """To three digits, or as many more as show the difference."""
    digits, difference = 3, abs(after - before)
    if difference > 0:
        digits = min(max(3, 2 + int(math.log10(max(abs(before), abs(after)) / difference))), 12)
    return [
        None if math.isnan(value) else float(f"{value:.{digits}g}") for value in (before, after)
    ]
