"""Learns a graph over the series that matter most, and keeps it as far as it can be trusted."""

import numpy as np

from rootward.baseline.moments import StoredMoments
from rootward.crrc import TRUSTED, Explanation, explain, printed_crrc
from rootward.diagnose.incident import Incident
from rootward.diagnose.screen import CLEAR_SIZE
from rootward.model.arrays import Floats, Ints, Mask
from rootward.model.methods import AncestorStep, Method
from rootward.model.series import Signal

MOST_SERIES = 200
TRUSTED_FAR_OUT = 0.75
"""The trust that a model needs to blame or clear a symptom that is far outside its range.

Queues are not linear, so these look like changed mechanisms even when a callee drove them.
"""


def learned_structure(
    incident: Incident, method: Method, ancestors: AncestorStep | None, moments: StoredMoments
) -> Explanation:
    unknown = Explanation.unknown(np.array([incident.outcome]))
    if method == "shift":
        return unknown
    split = incident.split
    step = ancestors or ("regression" if method == "crrc-paper" else "pairwise")
    question = split.window, _chosen(incident), incident.outcome, split.baseline, split.incident
    if method == "crrc-paper":
        return printed_crrc(*question, ancestors=step)
    if method == "crrc":
        return explain(*question, ancestors=step, moments=moments)
    queueing = np.isin(incident.kinds.signal, (Signal.LATENCY, Signal.ERRORS, Signal.WAITING))
    saturated = queueing & (incident.seen.plain_size > CLEAR_SIZE)
    least = _trust_needed(saturated[[incident.size.argmax()]])
    structure = explain(*question, ancestors=step, moments=moments, least_trust=least)
    least = max(least, _trust_needed(saturated[structure.series[structure.causes]]))
    return structure if structure.trust >= least else unknown


def changed_ancestors(incident: Incident, structure: Explanation) -> Mask:
    """For each service. None counts unless together they account for the outcome's change."""
    found = np.zeros(len(incident.services), bool)
    if structure.outcome_explained >= 0.5 or not structure.outcome_changed:
        found[incident.owner[structure.series[structure.causes]]] = True
    return found


def shares(incident: Incident, structure: Explanation) -> Floats:
    """Each service's part of the outcome's change, or NaN."""
    known = structure.causes & ~np.isnan(structure.share)
    owners = incident.owner[structure.series[known]]
    totals = np.bincount(owners, structure.share[known], len(incident.services)).clip(0, 1)
    is_known = np.isin(np.arange(len(totals)), owners) & changed_ancestors(incident, structure)
    return np.where(is_known, totals, np.nan)


def _trust_needed(saturated: Mask) -> float:
    return TRUSTED_FAR_OUT if saturated.any() else TRUSTED


def _chosen(incident: Incident) -> Ints:
    """The strongest series, then those most correlated with the outcome: the steps of a path."""
    # The p50 predicts the p99 better than any cause does, and would hide them all.
    usable = np.flatnonzero(incident.screened.judged & ~incident.copies & ~incident.siblings)
    by_correlation = usable[np.argsort(-np.abs(incident.seen.correlation[usable]), kind="stable")]
    strongest = np.argsort(-incident.size[by_correlation], kind="stable")[: MOST_SERIES // 2]
    rest = np.delete(np.arange(len(by_correlation)), strongest)[: MOST_SERIES // 2]
    return by_correlation[np.sort(np.concatenate([strongest, rest]))]
