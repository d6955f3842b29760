"""Tells a diagnosis how much of the outcome's change the observed series explain."""

from itertools import islice

import msgspec
import numpy as np

from rootward.baseline.moments import StoredMoments
from rootward.diagnose.incident import Incident
from rootward.diagnose.outcome_model import explained_part
from rootward.diagnose.screen import CLEAR
from rootward.model.arrays import Ints
from rootward.model.brevity import shortened
from rootward.model.verdict import Diagnosis

MOST_SERIES, MOST_FROM_WORKING_SET = 128, 32
LITTLE = 0.25


def with_explained(diagnosis: Diagnosis, incident: Incident, moments: StoredMoments) -> Diagnosis:
    """The ranking and status stay."""
    front = incident.services[incident.front]
    causes = [entry for entry in diagnosis.ranking if entry.role == "cause"]
    blamed = {service for entry in causes for service in (entry.service, *entry.path[:-1])}
    explained = explained_part(incident, _predictors(incident, diagnosis, moments), blamed)
    if explained is None or _understates(explained, diagnosis, incident):
        return diagnosis
    reason, needs = diagnosis.reason, diagnosis.needs
    if explained < LITTLE and incident.screened.outcome_changed:
        reason = (
            "The other series explain little of the outcome's change, so the cause is in "
            f"{shortened(front)} itself or is not monitored."
        )
        needs = "more_metrics"
    return msgspec.structs.replace(diagnosis, explained=explained, reason=reason, needs=needs)


def _understates(explained: float, diagnosis: Diagnosis, incident: Incident) -> bool:
    """Whether the ranking shows more than the model does.

    A leak or a full queue has no effect in normal times, so the model has no term for it. Its
    silence counts only while no other service has changed much.
    """
    if explained >= LITTLE:
        return explained + LITTLE < sum(entry.share or 0 for entry in diagnosis.ranking)
    has_changed = incident.greatest(incident.size) >= CLEAR
    has_changed[incident.front] = False
    front = incident.services[incident.front]
    is_released = any(entry.rollout and entry.service != front for entry in diagnosis.ranking)
    return bool(diagnosis.status == "found" or has_changed.any() or is_released)


def _predictors(incident: Incident, diagnosis: Diagnosis, moments: StoredMoments) -> Ints:
    """The outcome, then the series likeliest to predict it, without a pass over all values.

    Only a series that moved can explain a change, and the ranking has found those.
    """
    window, outcome = incident.split.window, incident.series[incident.outcome].name
    positions = {series.name: at for at, series in enumerate(window.series)}
    places = {entry.service: place for place, entry in enumerate(diagnosis.ranking)}
    places[window.series[positions[outcome]].service] = -1
    moved = [evidence.name for entry in diagnosis.ranking for evidence in entry.evidence]
    usual = moments.blocks[-1].names[:MOST_FROM_WORKING_SET] if moments.blocks else ()
    everything = len(positions) <= MOST_SERIES
    near = sorted(
        (places.get(series.service, len(places)), series.name)
        for series in window.series
        if everything or series.service in places
    )
    names = dict.fromkeys([outcome, *moved, *usual, *(name for _, name in near)])
    return np.array([*islice((positions[n] for n in names if n in positions), MOST_SERIES)])
