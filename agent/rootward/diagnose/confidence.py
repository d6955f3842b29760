"""The probability that the first suspect is the place to look.

It is the product of two logistic models: that the suspect beats its rivals, and that the metrics
show the cause at all.
"""

import math
from collections.abc import Mapping

import numpy as np
from msgspec.structs import replace

from rootward.diagnose.candidates.services import clearly_changed
from rootward.diagnose.findings import finding_for
from rootward.diagnose.odds import Odds
from rootward.diagnose.scene import Scene
from rootward.diagnose.screen import CLEAR, CLEAR_SIZE
from rootward.model.series import Signal
from rootward.model.verdict import AT_OR_BEHIND, Diagnosis

FOUND = 0.8
"""The confidence from which a cause is named."""
WITHOUT_TROUBLE = 0.7
"""The most that is given while the outcome, or the suspect, has no clear trouble of its own."""
DOUBTED = 0.5
"""What is left when a callee can't be seen."""
AMPLE_ROWS = 40
LONGEST_LEAD = 4.0
"""In log odds. A longer one says no more."""

Grounds = dict[str, dict[str, float]]
"""By model, the value of each term. The weights have the same shape."""


def grounds_of(scene: Scene, odds: Odds) -> Grounds:
    incident, first = scene.incident, odds.causes[0]
    is_clear = clearly_changed(incident)
    # Joint causes are no rivals, and nor is what chance did to the other services.
    rivals = [
        one
        for one in odds.suspects
        if one not in odds.causes and (is_clear[one.best.via] or not is_clear[first.best.via])
    ]
    is_alone = is_clear[first.best.via] and all(one.best.via == incident.front for one in rivals)
    shortage = max(math.log(AMPLE_ROWS / incident.seen.normal_rows[incident.outcome]), 0)
    is_unexplained = finding_for(scene, first.best).name == AT_OR_BEHIND
    is_load = incident.kinds.signal[incident.outcome] in (Signal.REQUESTS, Signal.VOLUME)
    chance = sum(one.probability for one in odds.causes)
    against = sum(one.probability for one in rivals), odds.unmonitored
    lead, strength = np.log(chance / np.maximum(against, 1e-12))
    return {
        "beats_rivals": {"constant": 1, "lead": min(float(lead), LONGEST_LEAD)},
        "shows_cause": {
            "constant": 1,
            "strength": float(strength),
            "changed_alone": float(is_alone),
            "few_rows_and_no_finding": shortage * is_unexplained,
            "outcome_is_load": float(is_load),
            "faint_outcome": max(CLEAR_SIZE - float(incident.seen.size[incident.outcome]), 0),
        },
    }


def confidence_in(scene: Scene, odds: Odds, weights: Mapping[str, Mapping[str, float]]) -> float:
    scores = (
        sum(weights[model][term] * value for term, value in terms.items())
        for model, terms in grounds_of(scene, odds).items()
    )
    confidence = math.prod(1 / (1 + math.exp(-score)) for score in scores)
    is_troubled = scene.incident.screened.outcome_changed and not _is_effect(scene, odds)
    return round(min(confidence, 0.99 if is_troubled else WITHOUT_TROUBLE), 2)


def _is_effect(scene: Scene, odds: Odds) -> bool:
    """Whether every clear change of the first suspect is wholly another's doing."""
    incident, first = scene.incident, odds.causes[0].best
    parts = scene.explained.part[(incident.owner == first.via) & (incident.size >= CLEAR)]
    return bool(first.finding is None and len(parts) and parts.min() >= 1)


def doubted(diagnosis: Diagnosis, reason: str) -> Diagnosis:
    ranking = tuple(
        replace(entry, role="suspect") if entry.role == "cause" else entry
        for entry in diagnosis.ranking
    )
    confidence = round(DOUBTED * (diagnosis.confidence or 0), 2)
    return replace(
        diagnosis,
        status="inconclusive",
        reason=reason,
        needs="later_samples",
        confidence=confidence,
        ranking=ranking,
    )
