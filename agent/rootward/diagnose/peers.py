"""The same measurement on other pods and nodes, which shows how far the trouble goes."""

from typing import NamedTuple

from rootward.diagnose.candidates.candidate import Candidate
from rootward.diagnose.candidates.contrast import measured_alike
from rootward.diagnose.incident import LEAST_SIGN, Incident
from rootward.topology.placement import Placement


class Peers(NamedTuple):
    """Each from the most hurt, so that calm siblings are never picked over troubled ones."""

    alike: list[int]
    """Those within the entity that changed too."""
    siblings: list[int]
    """Those outside the node, zone or pod that is blamed."""


def peers_of(
    incident: Incident, placement: Placement, at: int, blamed: Candidate, pod: str | None
) -> Peers:
    series, own = incident.series, incident.series[at]
    name, key = own.metric.partition("{")[0], measured_alike(own)
    same = [
        other
        for other, one in enumerate(series)
        if one.metric.startswith(name) and other != at and measured_alike(one) == key
        if incident.screened.judged[other]
    ]
    towards = 1 if incident.seen.change[at] >= 0 else -1
    same.sort(key=lambda other: (-towards * incident.seen.change[other], series[other].name))

    def is_inside(other: int) -> bool:
        one = series[other]
        if blamed.kind in ("node", "zone"):
            place_of = placement.node_of if blamed.kind == "node" else placement.zone_of
            return place_of(one) == blamed.name
        return one.service == own.service and pod in (None, one.pod)

    if not is_inside(at):
        return Peers([], [])
    has_changed = (incident.size >= LEAST_SIGN) & (towards * incident.seen.change > 0)
    return Peers(
        [other for other in same if is_inside(other) and has_changed[other]],
        [other for other in same if not is_inside(other)],
    )
