"""Lets a learned structure overrule the ranking, as far as it can be trusted."""

from collections.abc import Mapping, Sequence
from itertools import groupby

import numpy as np

from rootward.crrc import TRUSTED, Explanation
from rootward.diagnose.ranking.suspects import Suspect
from rootward.model.arrays import Floats, Ints, Mask
from rootward.model.series import Series

MOST_CANDIDATES = 200
TRUSTED_FAR_OUT = 0.75
"""The trust that a model needs to blame or clear a symptom that is far outside its range."""
PREDICTED = 0.2
"""The weight left to a series that its trusted parents predict in full."""


def choose_candidates(strength: Floats, correlation: Floats, usable: Mask) -> Ints:
    """The strongest series, then those most correlated with the outcome: the steps of a path."""
    by_correlation = np.flatnonzero(usable)[np.argsort(-np.abs(correlation[usable]), kind="stable")]
    strongest = np.argsort(-strength[by_correlation], kind="stable")[: MOST_CANDIDATES // 2]
    rest = np.delete(np.arange(len(by_correlation)), strongest)[: MOST_CANDIDATES // 2]
    return by_correlation[np.sort(np.concatenate([strongest, rest]))]


def trust_needed(saturated: Mask) -> float:
    """To judge some series. `saturated` marks the latencies, queues and errors that are far out.

    Queues are not linear, so these look like changed mechanisms even when a callee drove them.
    """
    return TRUSTED_FAR_OUT if saturated.any() else TRUSTED


def is_complete(structure: Explanation) -> bool:
    """Whether changed ancestors account for the outcome. If not, nothing is ruled out."""
    accounted = structure.outcome_explained >= 0.5 or not structure.outcome_changed
    return accounted and bool(structure.causes.any())


def reweigh(strength: Floats, structure: Explanation) -> Floats:
    """Weakens what trusted parents predict, and puts the proven causes before all else."""
    strength = strength.copy()
    predicted = structure.explained * ~structure.changed
    strength[structure.series] *= 1 - (1 - PREDICTED) * predicted
    if is_complete(structure):
        lead = np.log1p(structure.change[structure.causes])
        strength[structure.series[structure.causes]] = strength.max() + lead
    return strength


def assign_roles(
    suspects: Sequence[Suspect], structure: Explanation, series: Sequence[Series]
) -> None:
    entries = {int(position): entry for entry, position in enumerate(structure.series)}
    complete = is_complete(structure)
    for suspect in suspects:
        own = [entries[i] for i in suspect.series.tolist() if i in entries]
        causes = [entry for entry in own if structure.causes[entry]]
        if causes and complete:
            _prove(suspect, causes, structure, series)
        elif _leads_with_model(suspect, entries, structure):
            if not structure.changed[own].any() and structure.explained[own[0]] >= 0.5:
                suspect.role = "symptom"
            elif complete and structure.changed[own[0]]:
                suspect.role, suspect.unlinked = "bystander", True


def _leads_with_model(suspect: Suspect, entries: Mapping[int, int], structure: Explanation) -> bool:
    entry = entries.get(int(suspect.series[0]))
    return entry is not None and bool(structure.modelled[entry])


def _prove(
    suspect: Suspect, causes: list[int], structure: Explanation, series: Sequence[Series]
) -> None:
    suspect.role, suspect.proven = "cause", True
    shares = structure.share[causes]
    if not np.isnan(shares).all():
        suspect.share = float(np.clip(np.nansum(shares), 0, 1))
    services = (series[i].service for i in structure.paths[causes[0]])
    suspect.path = tuple(service for service, _ in groupby(services))
