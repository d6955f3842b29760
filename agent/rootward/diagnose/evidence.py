"""The series that a verdict cites, and their figures."""

import math
import re
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from rootward.diagnose.incident import Incident
from rootward.diagnose.peers import Peers
from rootward.diagnose.screen import FAINT
from rootward.diagnose.titles import measurement_of, title_of
from rootward.model.brevity import digits_short_of_whole
from rootward.model.series import Signal
from rootward.model.verdict import Evidence, Skipped
from rootward.topology.kinds import unit_of

MOST_SERIES = 4
MOST_EXAMPLES = 3
MOST_PEERS = 4
LEAST_CHANGE = 0.1
"""As a part of its level, for any but the first series."""
_STATISTIC = re.compile(r"[_:. ](p[\d.]+|mean|avg|average|median)$", re.IGNORECASE)


def telling_series(incident: Incident, service: int, first: Sequence[int]) -> list[int]:
    """After the `first`, the strongest of each kind, then of other metrics; no trivial ones."""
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
    cited: dict[object, int] = {}
    for at in [*first, *by_kind.values(), *by_metric.values()]:
        # Another quantile, route or node of the same measurement says nothing new.
        series = incident.series[at]
        key = _STATISTIC.sub("", measurement_of(series)[0]), series.is_node or series.service
        if not (cited and _is_trivial(incident, at)):
            cited.setdefault(key, at)
        if len(cited) == MOST_SERIES:
            break
    return list(cited.values())


def _is_trivial(incident: Incident, at: int) -> bool:
    """A change for the better, or one that only a very steady series makes remarkable."""
    before, after = incident.seen.before[at], incident.seen.after[at]
    if incident.silent[at] or incident.kinds.signal[at] == Signal.ERRORS:
        return not (incident.silent[at] or incident.is_worse[at])
    return not incident.is_worse[at] or abs(after - before) < LEAST_CHANGE * abs(before)


def carrying_series(incident: Incident, service: int) -> int | None:
    """The one that best shows the outcome's trouble passing through, or that it did not."""
    own = (incident.owner == service) & incident.screened.judged
    symptoms = np.isin(incident.kinds.signal, (Signal.LATENCY, Signal.ERRORS))
    is_hurt = own & incident.is_worse & (incident.size >= FAINT)
    for among in (is_hurt & incident.kin, is_hurt & symptoms, is_hurt):
        for at in incident.strongest(among, 1).tolist():
            return int(at)
    calm = np.flatnonzero(own & incident.kin if (own & incident.kin).any() else own).tolist()
    return min(calm, key=lambda at: incident.series[at].name, default=None)


def evidence_of(incident: Incident, at: int) -> Evidence:
    series, seen, is_stopped = incident.series[at], incident.seen, incident.screened.stopped[at]
    before, after = _rounded(seen.before[at], math.nan if is_stopped else seen.after[at])
    owner = int(incident.owner[at])
    caller = incident.services[incident.caller[at]] if incident.caller[at] >= 0 else series.caller
    others = (incident.series[other] for other in incident.members(owner).tolist())
    return Evidence(
        series=series.metric,
        name=series.name,
        pod=series.pod,
        before=before,
        after=after,
        per_second=series.per_second,
        unit=unit_of(series),
        onset=None if is_stopped else incident.split.time_of(seen.onset[at]),
        title=title_of(series, caller, () if series.name.startswith("slo:") else others),
        service=incident.services[owner],
    )


def with_peers(incident: Incident, at: int, peers: Peers) -> Evidence:
    alike, siblings = (
        tuple(evidence_of(incident, one) for one in group[:MOST_PEERS]) for group in peers
    )
    return replace(evidence_of(incident, at), alike=alike, siblings=siblings)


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
        None if math.isnan(value) else float(f"{value:.{digits_short_of_whole(value, digits)}g}")
        for value in (before, after)
    ]
