"""From a scene and the weights to a diagnosis."""

import numpy as np

from rootward.diagnose.confidence import AMPLE_ROWS, FOUND, confidence_in, doubted
from rootward.diagnose.entry import entry_for
from rootward.diagnose.evidence import (
    evidence_of,
    skipped_series,
)
from rootward.diagnose.features import feature_table
from rootward.diagnose.odds import Suspect, odds_in
from rootward.diagnose.reasons import listed, why_found, why_inconclusive
from rootward.diagnose.scene import Scene
from rootward.diagnose.screen import CLEAR_SIZE
from rootward.diagnose.structure import changed_ancestors
from rootward.diagnose.traffic import APART
from rootward.diagnose.weights import Weights
from rootward.model.brevity import shortened
from rootward.model.series import Signal
from rootward.model.verdict import AT_OR_BEHIND, Diagnosis, RankedService

MOST_ENTRIES, MOST_ROLLOUTS_ALONE = 20, 5
FAINT_PLACES = 5
"""An entity whose change is less than clear is shown only in the first few places."""
LEAST_SCORE = 0.02
"""For one that shows no change of its own."""
LEAST_SIZE = 0.25


def conclude(scene: Scene, weights: Weights) -> Diagnosis:
    incident = scene.incident
    odds = odds_in(scene, feature_table(scene), weights)
    suspects = _worth_showing(scene, odds.suspects)
    confidence = confidence_in(scene, odds, weights.confidence) if suspects else None
    is_found = (confidence or 0) >= FOUND
    proven = changed_ancestors(incident, scene.structure)
    is_proven = any(proven[one.best.via] and not one.best.finding for one in odds.causes[:1])
    causes = odds.causes if is_found or is_proven else []
    suspects = [*causes, *(one for one in suspects if one not in causes)]
    ranking = [
        entry_for(scene, suspect, causes, in_full=suspect in causes or suspect is suspects[0])
        for suspect in suspects[:MOST_ENTRIES]
    ]
    few_rows = incident.seen.normal_rows[incident.outcome] < AMPLE_ROWS / 2
    reason, needs = (
        (why_found(incident, ranking), None)
        if is_found
        else why_inconclusive(incident, ranking, few_rows, scene.trail.is_known)
    )
    diagnosis = Diagnosis(
        onset=incident.split.time_of(0),
        status="found" if is_found else "inconclusive",
        reason=reason,
        needs=needs,
        normal_until=incident.split.time_of(-1),
        confidence=confidence if ranking or not scene.rollouts else 0,
        outcome=evidence_of(incident, incident.outcome),
        ranking=(*ranking, *_quiet_rollouts(scene, ranking)),
        skipped=skipped_series(incident),
    )
    if (
        is_found
        and ranking[0].finding == AT_OR_BEHIND
        and (unseen := _unseen_callees(scene, causes[0]))
    ):
        name, callees = shortened(ranking[0].service), listed(unseen)
        reason = f"{name} changed most, but it may be waiting for {callees}, with no values since."
        return doubted(diagnosis, reason)
    return diagnosis


def _worth_showing(scene: Scene, suspects: list[Suspect]) -> list[Suspect]:
    """On-call sees a bystander's graphs red too, and wants to hear that they don't matter."""
    incident = scene.incident
    sizes = incident.greatest(incident.size)
    changed = incident.greatest(incident.size * incident.screened.shifted) >= LEAST_SIZE
    outlying = incident.greatest(incident.size * incident.seen.outlying) > 0
    proven = changed_ancestors(incident, scene.structure)

    def is_shown(place: int, suspect: Suspect) -> bool:
        service = suspect.best.via
        if suspect.best.finding:
            return suspect.probability >= LEAST_SCORE
        if place == 0 and outlying[service]:
            return True
        if place < FAINT_PLACES and changed[service]:
            return True
        is_origin = scene.trail.is_known and scene.trail.arises[service] > 0.5
        return bool(sizes[service] >= CLEAR_SIZE or proven[service] or is_origin)

    shown = [one for place, one in enumerate(suspects[1:], 1) if is_shown(place, one)]
    return [suspects[0], *shown] if shown or (suspects and is_shown(0, suspects[0])) else []


def _quiet_rollouts(scene: Scene, ranking: list[RankedService]) -> list[RankedService]:
    """A service with a new version is worth listing even if none of its series shows a change."""
    others = sorted(scene.rollouts.keys() - {entry.service for entry in ranking})
    return [
        RankedService(
            service=name,
            role="suspect",
            finding="rollout",
            score=0,
            share=None,
            evidence=(),
            rollout=scene.rollouts[name],
        )
        for name in others[:MOST_ROLLOUTS_ALONE]
    ]


def _unseen_callees(scene: Scene, cause: Suspect) -> list[str]:
    """Those that it may call, and whose series of the outcome's kind have no values since."""
    incident, service = scene.incident, cause.best.via
    seen, calls = incident.seen, incident.calls
    # A count of failures goes with a restart, and comes back only with the next failure.
    signal = incident.kinds.signal
    shows = incident.kin | (
        (signal == Signal.REQUESTS) & (signal[incident.outcome] == Signal.ERRORS)
    )
    before = incident.greatest(incident.kin & (seen.normal_rows > 0)) > 0
    since = incident.greatest(shows & (seen.incident_rows > 0)) > 0
    return [
        incident.services[one]
        for one in np.flatnonzero(before & ~since).tolist()
        if one != service
        and scene.traffic.unshared[one] < APART
        and (one in calls.below(service) or not calls.linked >= {one, service})
    ]
