"""Tells a diagnosis how much of the outcome's change the observed series explain."""

from dataclasses import replace
from itertools import islice

import msgspec
import numpy as np

from rootward.baseline.moments import StoredMoments
from rootward.baseline.window import Window
from rootward.diagnose.outcome_model import explained_part
from rootward.diagnose.ranking.evidence import shortened
from rootward.diagnose.ranking.facts import IncidentFacts
from rootward.diagnose.split import Split
from rootward.model.verdict import Diagnosis

MOST_SERIES, MOST_FROM_WORKING_SET = 128, 32
LITTLE = 0.25
FAINT_SCORE = 0.3
"""The score of a suspect whose weight is about 1, which the ranking itself calls faint."""


def with_explained(
    diagnosis: Diagnosis, window: Window, searched: bool, moments: StoredMoments | None
) -> Diagnosis:
    """`searched` says that the onset was found and not given. The ranking and status stay."""
    if diagnosis.outcome is None or diagnosis.onset is None:
        return diagnosis
    few = _narrowed(window, diagnosis.outcome.name, diagnosis, moments)
    split = Split.at(few, int(np.searchsorted(window.times, diagnosis.onset)))
    facts = IncidentFacts(split.cleared(0, searched), 0)
    causes = [entry for entry in diagnosis.ranking if entry.role == "cause"]
    blamed = {service for entry in causes for service in (entry.service, *entry.path[:-1])}
    explained = explained_part(facts, blamed)
    if explained is None or _understates(explained, diagnosis, facts.front):
        return diagnosis
    reason = diagnosis.reason
    if explained < LITTLE:
        reason = (
            "The other series explain little of the outcome's change, so the cause is in "
            f"{shortened(facts.front)} itself or is not monitored."
        )
    return msgspec.structs.replace(diagnosis, explained=explained, reason=reason)


def _understates(explained: float, diagnosis: Diagnosis, front: str) -> bool:
    """Whether the ranking shows more than the model does.

    A leak or a full queue has no effect in normal times, so the model has no term for it. Its
    silence counts only while no other service has changed much.
    """
    if explained >= LITTLE:
        return explained + LITTLE < sum(entry.share or 0 for entry in diagnosis.ranking)
    return diagnosis.status == "found" or any(
        entry.service != front and (entry.score >= FAINT_SCORE or entry.rollout)
        for entry in diagnosis.ranking
    )


def _narrowed(
    window: Window, outcome: str, diagnosis: Diagnosis, moments: StoredMoments | None
) -> Window:
    """The outcome, then the series likeliest to predict it, without a pass over all values.

    Only a series that moved can explain a change, and the ranking has found those.
    """
    positions = {series.name: at for at, series in enumerate(window.series)}
    places = {entry.service: place for place, entry in enumerate(diagnosis.ranking)}
    places[window.series[positions[outcome]].service] = -1
    moved = [evidence.name for entry in diagnosis.ranking for evidence in entry.evidence]
    usual = moments.blocks[-1].names[:MOST_FROM_WORKING_SET] if moments and moments.blocks else ()
    everything = len(positions) <= MOST_SERIES
    near = sorted(
        (places.get(series.service, len(places)), series.name)
        for series in window.series
        if everything or series.service in places
    )
    names = dict.fromkeys([outcome, *moved, *usual, *(name for _, name in near)])
    chosen = np.array([*islice((positions[n] for n in names if n in positions), MOST_SERIES)])
    values = window.read(chosen)
    return replace(window, series=[window.series[at] for at in chosen], read=values.__getitem__)
