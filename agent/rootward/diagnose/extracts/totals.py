"""Request rates summed over pods. With only some of the pods, traffic would seem to surge."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from rootward.baseline.derive.recipes import Recipe
from rootward.diagnose.incident import Incident
from rootward.diagnose.traffic import ANYONE, Ends
from rootward.model.arrays import Floats, Mask
from rootward.model.naming import written
from rootward.model.series import NAME, MetricType, Series, Signal
from rootward.topology.placement import reporter_of


def counts_requests(incident: Incident) -> Mask:
    signal = incident.kinds.signal
    is_failure = (signal == Signal.ERRORS) & incident.is_rate & (incident.kinds.status > 0)
    counts: Mask = (signal == Signal.REQUESTS) | is_failure
    return counts


def request_totals(incident: Incident) -> dict[Ends, Recipe]:
    """For each caller and callee, by the metric that counts most of the requests."""
    flows, monitored = defaultdict(list), set(map(reporter_of, incident.series))
    for at in np.flatnonzero(counts_requests(incident)).tolist():
        callee = int(incident.owner[at])
        for caller in {ANYONE, int(incident.caller[at])}:
            # A total with no caller would pass for a dependency's own metric.
            if caller != ANYONE or incident.services[callee] in monitored:
                flows[caller, callee].append(at)
    counts = np.nan_to_num(incident.seen.before) * incident.seen.normal_rows
    counts += np.nan_to_num(incident.seen.after)
    views = {ends: largest_view(incident, own, counts) for ends, own in flows.items()}
    return {
        ends: Recipe(_total(incident, ends, incident.series[parts[0]]), parts, _sum)
        for ends, parts in views.items()
    }


def largest_view(incident: Incident, among: Iterable[int], amounts: Floats) -> list[int]:
    """Several metrics, at either end of a call, count the same requests."""
    views = defaultdict(list)
    for at in among:
        one = incident.series[at]
        views[one.metric.partition("{")[0], one.pod is None].append(at)
    return max(views.values(), key=lambda view: amounts[view].sum(), default=[])


def _total(incident: Incident, ends: Ends, part: Series) -> Series:
    service = incident.services[ends[1]]
    caller = None if ends[0] == ANYONE else incident.services[ends[0]]
    metric = "calls:sum" if caller else "requests:sum"
    labels = {NAME: metric, "service": service} | ({"caller": caller} if caller else {})
    return Series(
        written(labels),
        service,
        metric,
        labels,
        pod="all" if caller and reporter_of(part) == service else None,
        kind="load",
        metric_type=MetricType.COUNTER if part.per_second else MetricType.GAUGE,
        caller=caller,
    )


def _sum(parts: Floats) -> Floats:
    return np.where(np.isnan(parts).all(axis=0), np.nan, np.nansum(parts, axis=0))
