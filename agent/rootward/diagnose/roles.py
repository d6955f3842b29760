"""What each suspect is to the incident, once the causes are settled."""

from itertools import groupby

import numpy as np

from rootward.diagnose.candidates.candidate import Candidate
from rootward.diagnose.odds import Suspect
from rootward.diagnose.scene import Scene
from rootward.diagnose.screen import sureness
from rootward.diagnose.structure import changed_ancestors
from rootward.diagnose.traffic import APART
from rootward.model.verdict import Role

MUCH_EXPLAINED = 1 / 3


def role_of(scene: Scene, suspect: Suspect, causes: list[Suspect]) -> Role:
    """`causes` is empty if none was found."""
    if suspect in causes:
        return "cause"
    if suspect.best.finding:
        return "suspect"
    incident, trail, service = scene.incident, scene.trail, suspect.best.via
    victims = {one.via for cause in causes for one in cause.candidates if one.finding}
    waiting = {one for cause in causes for one in incident.calls.above(cause.best.via)}
    if trail.passed[service] > 0.5 or service in victims | waiting:
        return "symptom"
    if trail.is_known and service in trail.reached and trail.arises[service] > 0.5:
        return "suspect"
    if (role := _by_structure(scene, service)) is not None:
        return role
    is_unreached = trail.is_known and service in incident.calls.linked - trail.reached
    if causes and (scene.traffic.unshared[service] > APART or is_unreached):
        return "bystander"
    lead = incident.strongest(incident.owner == service, 1)
    return "symptom" if (scene.explained.part[lead] > MUCH_EXPLAINED).any() else "suspect"


def path_of(scene: Scene, candidate: Candidate) -> tuple[str, ...]:
    """From the entity to the outcome's service, through services that changed where it can."""
    incident, structure, via = scene.incident, scene.structure, candidate.via
    changed = incident.greatest(sureness(incident.size)) > 0
    steps = incident.calls.path(via, incident.front, changed.item)
    proven = np.flatnonzero(structure.causes & (incident.owner[structure.series] == via))
    if not steps and len(proven):
        steps = incident.owner[[*structure.paths[proven[0]]]].tolist()
    names = [incident.services[step] for step in steps]
    if candidate.finding and candidate.kind != "traffic" and (steps or via == incident.front):
        names = [candidate.name, *(names or [incident.services[via]])]
    path = tuple(name for name, _ in groupby(names))
    return path if len(path) > 1 else ()


def _by_structure(scene: Scene, service: int) -> Role | None:
    structure = scene.structure
    own = structure.modelled & (scene.incident.owner[structure.series] == service)
    if not structure.changed[own].any():
        return "symptom" if (structure.explained[own] >= 0.5).any() else None
    proven = changed_ancestors(scene.incident, structure)
    return "bystander" if proven.any() and not proven[service] else None
