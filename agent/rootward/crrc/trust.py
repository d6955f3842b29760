"""How far the evidence supports the model: its noise, each edge, and the graph as a whole.

The model has each series add steady noise of its own to a weighted sum of its parents. Bursts of
load, hidden causes and curved relations all break that, and all show in the sizes of deviations:
regression leaves residuals uncorrelated, but only a right model leaves their sizes so.
"""

import numpy as np

from rootward.crrc.mechanisms import Mechanisms, Regression
from rootward.crrc.periods import LEAST_ROWS, RIDGE, Periods
from rootward.crrc.repair import Repair
from rootward.model.arrays import Floats, Mask

TRUSTED = 0.5
"""The trust from which an explanation is worth acting on."""
LEAST_MARGIN = 2.0
"""The log-likelihood by which a trusted edge beats its reverse."""
ROWS_FOR_HALF_TRUST = 100
"""With few rows the checks here pass for want of power."""
ROUNDING = 1e-3
"""A residual this short is no noise: the series is an exact sum of its parents."""
LEAST_CORRELATION = 0.1
"""Weaker dependence does little harm, however significant."""


def noise_trust(periods: Periods) -> float:
    """Needs no graph: the share of series with steady noise, discounted for a short baseline."""
    normal = periods.innovations[0]
    sizes, squares = _unit(np.abs(normal.values)), _unit(normal.values) ** 2
    bursty = np.sum(sizes[:, 1:] * sizes[:, :-1], axis=1) > _limit(3, normal.values)
    # The sum is one over the number of rows that in effect carry the variance.
    spiky = np.sum(squares * squares, axis=1) > 1 / LEAST_ROWS
    power = normal.count / (normal.count + ROWS_FOR_HALF_TRUST)
    return periods.coverage * power * float(np.mean(~bursty & ~spiky))


def trusted_edges(periods: Periods, mechanisms: Mechanisms, repair: Repair) -> Mask:
    """`[child, parent]`: the direction is clear, and both halves of the baseline agree on it."""
    normal = periods.innovations[0]
    ridge = RIDGE * np.eye(len(normal.values))
    halves = [half @ half.T / half.shape[1] + ridge for half in np.array_split(normal.values, 2, 1)]
    trusted = np.zeros(mechanisms.weights.shape, bool)
    for child, parents in enumerate(mechanisms.parents):
        early, late = (Regression.fit(h, normal.count // 2, child, parents).weights for h in halves)
        steady = np.abs(early - late) < np.abs(early + late) / 3
        for parent in np.array(parents, int)[steady].tolist():
            trusted[child, parent] = repair.margin(parent, child) > LEAST_MARGIN
    return trusted


def graph_trust(periods: Periods, mechanisms: Mechanisms, trusted: Mask | None = None) -> float:
    """Of the series with parents, the share with a residual of their own and only trusted edges."""
    edges = mechanisms.weights != 0
    values = periods.innovations[0].values
    sizes = _unit(np.abs(values - mechanisms.weights @ values))
    dependent = np.abs(sizes @ sizes.T) > _limit(4.5, values)
    np.fill_diagonal(dependent, False)
    flawed = dependent if trusted is None else dependent | (edges & ~trusted)
    children = edges.any(axis=1)
    return float(np.sum(children & ~flawed.any(axis=1)) / max(children.sum(), 1))


def _limit(deviations: float, values: Floats) -> float:
    return max(deviations / float(np.sqrt(values.shape[1])), LEAST_CORRELATION)


def _unit(values: Floats) -> Floats:
    centred = values - values.mean(axis=1, keepdims=True)
    unit: Floats = centred / (np.linalg.norm(centred, axis=1, keepdims=True) + ROUNDING)
    return unit
