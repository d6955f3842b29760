"""One incident as the ranking sees it: the facts, and the candidates that they suggest."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from rootward.crrc import Explanation
from rootward.diagnose.candidates.candidate import Candidate
from rootward.diagnose.candidates.load import load_candidates
from rootward.diagnose.candidates.places import Places
from rootward.diagnose.candidates.services import service_candidates
from rootward.diagnose.explained import Explained
from rootward.diagnose.incident import Incident
from rootward.diagnose.traffic import Traffic
from rootward.diagnose.trail import Trail
from rootward.model.verdict import Rollout
from rootward.topology.placement import Placement

MOST_TROUBLED = 8


@dataclass(frozen=True)
class Scene:
    incident: Incident
    explained: Explained
    traffic: Traffic
    trail: Trail
    structure: Explanation
    rollouts: Mapping[str, Rollout]
    placement: Placement
    candidates: list[Candidate]

    @classmethod
    def of(
        cls,
        incident: Incident,
        explained: Explained,
        structure: Explanation,
        placement: Placement,
        rollouts: Mapping[str, Rollout],
    ) -> "Scene":
        traffic = Traffic(incident)
        trail = Trail(incident, traffic)
        troubled = _troubled(trail)
        candidates = service_candidates(incident, trail, structure)
        candidates += load_candidates(incident, traffic, troubled)
        if placement.is_known:
            candidates += Places(incident, placement).candidates(troubled)
        return cls(incident, explained, traffic, trail, structure, rollouts, placement, candidates)


def _troubled(trail: Trail) -> list[int]:
    """The services of which it is worth asking why, beginning where the trouble arises."""
    trouble = trail.arises + trail.carries / 4 + (0 if trail.is_known else trail.strain / 4)
    worst = np.argsort(-trouble.round(9), kind="stable")[:MOST_TROUBLED]
    return [at for at in worst.tolist() if trouble[at] > 0]
