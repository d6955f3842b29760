"""The probability that the first suspect is the place to look."""

import math
from collections.abc import Mapping

import numpy as np
from msgspec.structs import replace

from rootward.diagnose.odds import Suspect
from rootward.diagnose.scene import Scene
from rootward.model.verdict import Diagnosis

FOUND = 0.75
"""The confidence from which a cause is named."""
DOUBTED = 0.5
"""What is left of the confidence when something else can't be ruled out."""
AMPLE_ROWS, PLAIN_OUTCOME = 40, 3.0
_SUREST = 0.999


def grounds_of(scene: Scene, causes: list[Suspect]) -> dict[str, float]:
    """What the confidence is fitted on. Joint causes take no probability from each other."""
    first, *joint = (one.probability for one in causes)
    chance = np.clip(first / max(1 - sum(joint), first), 1 - _SUREST, _SUREST)
    seen, outcome = scene.incident.seen, scene.incident.outcome
    return {
        "constant": 1,
        "log_odds": math.log(chance / (1 - chance)),
        "outcome_size": min(float(seen.plain_size[outcome]), PLAIN_OUTCOME),
        "few_rows": max(math.log(AMPLE_ROWS / seen.normal_rows[outcome]), 0),
    }


def confidence_in(scene: Scene, causes: list[Suspect], weights: Mapping[str, float]) -> float:
    score = sum(weights[name] * value for name, value in grounds_of(scene, causes).items())
    confidence = 1 / (1 + math.exp(-score))
    if not scene.incident.screened.outcome_changed:
        confidence = min(confidence, DOUBTED)
    return round(min(confidence, 0.99), 2)


def doubted(diagnosis: Diagnosis, reason: str) -> Diagnosis:
    """A rival that can't be seen is as likely as what can."""
    ranking = tuple(
        replace(entry, role="suspect") if entry.role == "cause" else entry
        for entry in diagnosis.ranking
    )
    confidence = round(DOUBTED * (diagnosis.confidence or 0), 2)
    return replace(
        diagnosis, status="inconclusive", reason=reason, confidence=confidence, ranking=ranking
    )
