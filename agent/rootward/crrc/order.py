"""Orders the series from causes to effects, by peeling off one effect at a time.

What is left of a childless series, after regressing it on its neighbours, is its own noise, and
is independent of each of them. For any other series it is a mixture, which is uncorrelated with
the neighbours but, unless all noise is Gaussian, not independent of them.
"""

import numpy as np

from rootward.crrc.graph import Parents
from rootward.crrc.parents import ParentSelector, among
from rootward.crrc.periods import RIDGE, Periods
from rootward.model.arrays import Ints

NEIGHBOUR_COST = 2.0
"""Effects tend to have few neighbours, which decides where all noise is Gaussian."""


def pairwise_order(periods: Periods, selector: ParentSelector) -> Ints:
    size = len(periods.series)
    left = np.ones(size, bool)
    neighbours = [selector.select(i, left) for i in range(size)]
    dependence = np.array([_dependence(periods, i, neighbours[i]) for i in range(size)])
    peeled = []
    for _ in range(size):
        last = int(dependence.argmin())
        peeled.append(last)
        left[last], dependence[last] = False, np.inf
        for i in np.flatnonzero(left).tolist():
            if last in neighbours[i]:
                others = tuple(j for j in neighbours[i] if j != last)
                neighbours[i] = selector.select(i, left, others)
                dependence[i] = _dependence(periods, i, neighbours[i])
    return np.array(peeled[::-1])


def _dependence(periods: Periods, series: int, neighbours: Parents) -> float:
    """How well the neighbours predict an even and an odd function of the series' residual."""
    if not neighbours:
        return -np.inf
    total = NEIGHBOUR_COST * len(neighbours)
    family = (series, *neighbours)
    for period in periods.innovations:
        precision = np.linalg.inv(among(period.covariance, family))
        values = period.values.take(family, axis=0)
        residual = (precision[0] / np.sqrt(precision[0, 0])) @ values
        inverse = np.linalg.inv(among(period.covariance, neighbours))
        bent = np.tanh(residual)
        for curve in (bent * bent, bent - residual * (bent @ residual / len(residual))):
            cross = values[1:] @ curve
            spread = curve @ curve - curve.sum() ** 2 / len(curve)
            # A chi-squared statistic, less its mean under independence.
            total += cross @ inverse @ cross / (spread + RIDGE) - len(neighbours)
    return total
