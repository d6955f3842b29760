"""How much of each series' change is another service's doing."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from rootward.baseline.moments import StoredMoments
from rootward.crrc.pairwise import explained_pairwise
from rootward.diagnose.incident import Incident
from rootward.diagnose.screen import CLEAR
from rootward.model.arrays import Floats, Ints, Mask
from rootward.model.series import Signal
from rootward.topology.kinds import is_quantile

MOST_REGRESSED = 200
WRITTEN_OFF = 0.8
"""Of a change that is explained in full. The rest allows for a wrong explanation."""
PLAIN_CAUSE = 2.0
"""The size of a change elsewhere that accounts for all of the outcome's own symptoms."""


class Explained(NamedTuple):
    """One entry for each series."""

    part: Floats
    """From 0 to 1."""
    left: Floats
    """The size of the change that is its own."""


def explained_in(incident: Incident, moments: StoredMoments | None) -> Explained:
    """Without `moments`, nothing is cross-regressed."""
    above = np.isin(incident.owner, [*incident.calls.above(incident.front)])
    of_callers = (above | _encloses_front(incident)) & (incident.owner != incident.front)
    part = np.where(
        incident.relayed | (of_callers & incident.kin), 1, _of_front(incident, of_callers)
    )
    if moments is not None:
        part = np.maximum(part, _regressed(incident, of_callers, moments))
    return Explained(part, incident.size * (1 - WRITTEN_OFF * part))


def _regressed(incident: Incident, of_callers: Mask, moments: StoredMoments) -> Floats:
    split, seen = incident.split, incident.seen
    chosen, part = incident.strongest(~incident.silent, MOST_REGRESSED), np.zeros(len(seen.size))
    if len(chosen) > 1:
        rows = split.baseline[: len(split.baseline) + min(int(seen.onset[chosen].min()), 0)]
        owners = incident.owner[chosen]
        # Trouble comes up from callees, so no series of a caller explains it.
        allowed = {
            one: np.isin(owners, [*incident.calls.above(one)], invert=True) & ~of_callers[chosen]
            for one in set(owners.tolist())
        }
        pairs = np.array([allowed[one] for one in owners.tolist()])
        change = seen.change[chosen]
        part[chosen] = explained_pairwise(split.window, chosen, rows, change, pairs, moments)
    return _pooled(incident, chosen, part)


def _pooled(incident: Incident, chosen: Ints, part: Floats) -> Floats:
    """Among many pods, some fit fails by chance. What explains most of them explains those too."""
    workloads = defaultdict(list)
    for at in chosen.tolist():
        workloads[incident.series[at].service, incident.series[at].metric].append(at)
    for pods in workloads.values():
        if len(pods) > 2 and (change := incident.seen.change[pods]).all():
            part[pods] = np.maximum(
                part[pods], (np.median(part[pods] * change) / change).clip(0, 1)
            )
    return part


def _of_front(incident: Incident, of_callers: Mask) -> Floats:
    """The outcome's siblings move whatever the cause, and failures have no normal times to fit.

    Where the front's calls are known, the trail tells instead.
    """
    if incident.calls.callees[incident.front]:
        return np.zeros(len(incident.size))
    is_behind = (incident.kin | incident.is_resource) & ~of_callers
    others = (incident.size * incident.follows)[is_behind & (incident.owner != incident.front)]
    return np.where(incident.siblings, min(others.max(initial=0) / PLAIN_CAUSE, 1), 0)


def _encloses_front(incident: Incident) -> Mask:
    """A latency that is normally above the front's, and yet grew less, is a caller's.

    A callee can be slower too, if few requests reach it. But then it must grow by more.
    """
    seen, series, found = incident.seen, incident.series, np.zeros(len(incident.series), bool)
    if incident.calls.callees[incident.front]:
        return found
    is_slowed = (incident.kinds.signal == Signal.LATENCY) & (seen.size >= CLEAR) & (seen.change > 0)
    slowed = np.flatnonzero(is_slowed & (seen.before > 0) & ~incident.is_rate).tolist()
    growth = {at: seen.change[at] / seen.before[at] for at in slowed if not is_quantile(series[at])}
    ascending = sorted(growth, key=growth.__getitem__)
    fronts = {series[at].metric: at for at in ascending if incident.owner[at] == incident.front}
    for at in ascending:
        # One that is about no service, like a load test's whole iteration, has no namesake.
        is_overall = series[at].service == series[at].metric and incident.outcome in growth
        front = fronts.get(series[at].metric, incident.outcome if is_overall else at)
        found[at] = seen.before[at] > seen.before[front] and growth[at] < growth[front]
    return found
