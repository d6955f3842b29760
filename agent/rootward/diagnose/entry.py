"""One suspect as the ranking shows it."""

import math

from rootward.diagnose.evidence import (
    carrying_series,
    evidence_of,
    telling_series,
    with_peers,
)
from rootward.diagnose.findings import finding_for
from rootward.diagnose.incident import Incident
from rootward.diagnose.odds import Suspect
from rootward.diagnose.peers import Peers, peers_of
from rootward.diagnose.roles import path_of, role_of
from rootward.diagnose.scene import Scene
from rootward.diagnose.slices import odd_pod, slice_of
from rootward.diagnose.structure import shares
from rootward.model.verdict import RankedService
from rootward.topology.kinds import finding_of


def entry_for(
    scene: Scene, suspect: Suspect, causes: list[Suspect], *, in_full: bool
) -> RankedService:
    """`in_full` adds the same series on other pods and nodes, which takes a pass over them all."""
    incident, best = scene.incident, suspect.best
    finding = finding_for(scene, best)
    cited = telling_series(incident, best.via, finding.series)
    if best.name in scene.rollouts:
        # The new version is stated, and a count of changes to the spec adds nothing to that.
        cited[1:] = [at for at in cited[1:] if finding_of(incident.series[at].metric) != "rollout"]
    is_own = best.finding is None
    share = shares(incident, scene.structure)[best.via] if is_own else math.nan
    is_service = best.kind == "service"
    pod = odd_pod(incident, cited[0]) if is_own and is_service and cited else None
    peers = [
        peers_of(incident, scene.placement, at, best, pod) if in_full else Peers([], [])
        for at in cited
    ]
    leads = [cited[0], *peers[0].alike] if cited else []
    path = path_of(scene, best)
    between = path[best.kind != "traffic" : -1] if suspect in causes else ()
    carrying = (carrying_series(incident, incident.index[name]) for name in between)
    return RankedService(
        kind=best.kind,
        service=best.name,
        role=role_of(scene, suspect, causes),
        finding=finding.name,
        slice=slice_of(incident, best.via) if is_own else None,
        score=round(suspect.probability, 3),
        share=None if math.isnan(share) else round(float(share), 3),
        evidence=tuple(with_peers(incident, *pair) for pair in zip(cited, peers, strict=True)),
        pod=pod,
        pods=_pods(incident, best.name, leads) if in_full and is_service else None,
        path=path,
        path_evidence=tuple(evidence_of(incident, at) for at in carrying if at is not None),
        rollout=scene.rollouts.get(best.name) if is_service else None,
    )


def _pods(incident: Incident, service: str, alike: list[int]) -> int | None:
    """None unless they are its own. One that floods another may show only in its victim."""
    series = [incident.series[at] for at in alike]
    is_own = all(one.pod and one.service == service for one in series)
    return len({one.pod for one in series}) if is_own and series else None
