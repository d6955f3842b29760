"""Failures observed against failures expected, which ranks variables without a fit for each."""

from collections.abc import Sequence

import numpy as np
from scipy.special import chdtrc

from rootward.model.arrays import Floats
from rootward.survival.cohort import CodedCohort
from rootward.survival.independence import whitener


def score_tests(
    cohort: CodedCohort, given: Sequence[str], log_hazards: Floats, names: Sequence[str]
) -> dict[str, tuple[float, float]]:
    """What each variable would add to a fitted model, as a key that sorts the best first.

    The key is a p-value, then minus the statistic's excess, for p-values that round to zero.
    """
    expected = expected_events(cohort, log_hazards)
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


def expected_events(cohort: CodedCohort, log_hazards: Floats) -> Floats:
    """Each unit's cumulative hazard, with Breslow's baseline."""
    risks = np.exp(np.maximum(log_hazards - log_hazards.max(), -200))
    _, step = np.unique(cohort.durations, return_inverse=True)
    at_risk = np.bincount(step, risks)[::-1].cumsum()[::-1]
    return np.asarray(risks * (np.bincount(step, cohort.events) / at_risk).cumsum()[step])
