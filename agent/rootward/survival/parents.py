"""The outcome's parents, tested on the lifetimes themselves.

Covariates come before the failure, so the outcome has no children, and its parents are the
variables that still matter given all the other parents. That is also the only condition under
which the hazard model of the test is the right one.
"""

from collections.abc import Collection, Sequence

import numpy as np
from scipy.special import chdtrc

from rootward.survival.hazards import Fit, Hazards
from rootward.survival.scores import score_tests

_WORTH_A_FIT = 0.02
_BEYOND_DOUBT = 1e-12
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
        guesses = {name: _wald(hazards.fit(chosen), name) for name in optional}
        doubtful = [name for name in optional if guesses[name] > _BEYOND_DOUBT]
        doubtful.sort(key=lambda name: -guesses[name])
        needless = (name for name in doubtful if _likelihood_ratio(hazards, chosen, name) > alpha)
        if (weakest := next(needless, None)) is None:
            break
        chosen.remove(weakest)
    return sorted(chosen)


def _wald(fit: Fit, name: str) -> float:
    """A p-value that costs no further fit. It means nothing where variables fix each other."""
    if not fit.estimated.all():
        return 1.0
    span = fit.spans[name]
    ratios = fit.coefficients[span]
    return float(chdtrc(len(ratios), ratios @ np.linalg.pinv(fit.covariance[span, span]) @ ratios))


def _likelihood_ratio(hazards: Hazards, chosen: Sequence[str], name: str) -> float:
    full, reduced = hazards.fit(chosen), hazards.fit(set(chosen) - {name})
    freedom = full.estimated.sum() - reduced.estimated.sum()
    gain = max(0, full.log_likelihood - reduced.log_likelihood)
    return float(chdtrc(freedom, 2 * gain)) if freedom else 1.0
