"""The outcome's parents, tested on the lifetimes themselves.

Covariates come before the failure, so the outcome has no children, and its parents are the
variables that still matter given all the other parents. That is also the only condition under
which the hazard model of the test is the right one.
"""

from collections.abc import Collection, Sequence

import numpy as np
from scipy.special import chdtrc

from rootward.arrays import Floats
from rootward.survival.cohort import Cohort
from rootward.survival.hazards import Hazards
from rootward.survival.independence import whitener

_WORTH_A_FIT = 0.02
_EVENTS_PER_VARIABLE = 3


def outcome_parents(
    hazards: Hazards, candidates: Sequence[str], required: Collection[str], alpha: float
) -> list[str]:
    """Grows the set by lenient score tests, then shrinks it by likelihood-ratio tests."""
    cohort, chosen = hazards.cohort, sorted(required)
    while len(chosen) < cohort.events.sum() / _EVENTS_PER_VARIABLE:
        others = [name for name in candidates if name not in chosen]
        scores = score_tests(cohort, chosen, hazards.fit(chosen).log_hazards, others)
        if not scores or scores[best := min(scores, key=scores.__getitem__)][0] > _WORTH_A_FIT:
            break
        chosen.append(best)
    while optional := [name for name in chosen if name not in required]:
        optional.sort(key=lambda name: _wald(hazards, chosen, name))
        needless = (name for name in optional if _likelihood_ratio(hazards, chosen, name) > alpha)
        if (weakest := next(needless, None)) is None:
            break
        chosen.remove(weakest)
    return sorted(chosen)


def score_tests(
    cohort: Cohort, given: Sequence[str], log_hazards: Floats, names: Sequence[str]
) -> dict[str, tuple[float, float]]:
    """What each variable would add to a fitted model, as a key that sorts the best first.

    The key is a p-value, then minus the statistic's excess, for p-values that round to zero.
    """
    expected = _expected_events(cohort, log_hazards)
    weights = np.sqrt(expected / expected.sum())[:, None]
    known = weights * np.column_stack([np.ones(len(expected)), cohort.design(given)])
    basis = known @ whitener(known.T @ known)
    keys = {}
    for name in names:
        columns = cohort.variables[name].columns
        weighted = weights * columns
        explained = basis.T @ weighted
        directions = whitener(weighted.T @ weighted - explained.T @ explained)
        score = (cohort.events - expected) @ columns @ directions
        statistic, freedom = float(score @ score / expected.sum()), len(score)
        keys[name] = (float(chdtrc(freedom, statistic)) if freedom else 1.0, freedom - statistic)
    return keys


def _expected_events(cohort: Cohort, log_hazards: Floats) -> Floats:
    """Each unit's cumulative hazard, with Breslow's baseline."""
    risks = np.exp(np.maximum(log_hazards - log_hazards.max(), -200))
    _, step = np.unique(cohort.durations, return_inverse=True)
    at_risk = np.bincount(step, risks)[::-1].cumsum()[::-1]
    return np.asarray(risks * (np.bincount(step, cohort.events) / at_risk).cumsum()[step])


def _wald(hazards: Hazards, chosen: Sequence[str], name: str) -> float:
    """A guess at the strength that costs no fit."""
    fit = hazards.fit(chosen)
    span = fit.spans[name]
    ratios = fit.coefficients[span]
    return float(ratios @ np.linalg.pinv(fit.covariance[span, span]) @ ratios / len(ratios))


def _likelihood_ratio(hazards: Hazards, chosen: Sequence[str], name: str) -> float:
    full, reduced = hazards.fit(chosen), hazards.fit(set(chosen) - {name})
    freedom = full.estimated.sum() - reduced.estimated.sum()
    gain = max(0, full.log_likelihood - reduced.log_likelihood)
    return float(chdtrc(freedom, 2 * gain)) if freedom else 1.0
