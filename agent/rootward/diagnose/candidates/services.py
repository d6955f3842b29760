"""Each service that changed, as the cause of its own trouble."""

import numpy as np

from rootward.crrc import Explanation
from rootward.diagnose.candidates.candidate import Candidate
from rootward.diagnose.incident import Incident
from rootward.diagnose.screen import CLEAR, FAINT
from rootward.diagnose.structure import changed_ancestors
from rootward.diagnose.trail import Trail
from rootward.model.arrays import Mask
from rootward.model.verdict import EntityKind
from rootward.topology.placement import reporter_of

MOST_SERVICES, MOST_UNCLEAR = 200, 4


def clearly_changed(incident: Incident) -> Mask:
    """For each service: more than chance does to one of many."""
    size = incident.size
    return incident.greatest((size >= CLEAR) | (incident.screened.discovered & (size >= FAINT))) > 0


def service_candidates(incident: Incident, trail: Trail, structure: Explanation) -> list[Candidate]:
    strength = incident.greatest(incident.size * (1 + incident.follows))
    is_singled_out = (trail.arises * trail.is_known > 0) | changed_ancestors(incident, structure)
    strength += is_singled_out
    strongest = np.argsort(-strength.round(9), kind="stable")[:MOST_SERVICES]
    is_unclear = ~clearly_changed(incident) & ~is_singled_out
    # Among many services, what chance does to all of them would outweigh one real change.
    strongest = strongest[is_unclear[strongest].cumsum() * is_unclear[strongest] <= MOST_UNCLEAR]
    nodes = {one.service for one in incident.series if one.is_node}
    monitored = set(map(reporter_of, incident.series))

    def kind(name: str) -> EntityKind:
        return "node" if name in nodes else "service" if name in monitored else "dependency"

    named = ((at, incident.services[at]) for at in strongest.tolist() if strength[at] > 0)
    return [Candidate(kind(name), name, at) for at, name in named]
