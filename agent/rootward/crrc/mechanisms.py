"""Each series' normal-period regression on its parents, applied to both periods."""

from dataclasses import dataclass

import numpy as np

from rootward.crrc.graph import Dag, Parents
from rootward.crrc.periods import Periods
from rootward.model.arrays import Floats, Mask


@dataclass(frozen=True)
class Regression:
    weights: Floats
    variance: float
    """Of the residual."""
    uncertainty: Floats
    """The covariance of the weights."""

    @classmethod
    def fit(cls, covariance: Floats, count: int, child: int, parents: Parents) -> "Regression":
        known = covariance.take(parents, axis=0)
        inverse = np.linalg.inv(known.take(parents, axis=1))
        weights = inverse @ known[:, child]
        variance = max(float(covariance[child, child] - weights @ known[:, child]), 1e-12)
        return cls(weights, variance, inverse * variance / max(count - len(parents), 1))

    def distance(self, other: "Regression") -> float:
        """Wald's statistic for the difference between two independent fits."""
        gap = self.weights - other.weights
        return float(gap @ np.linalg.solve(self.uncertainty + other.uncertainty, gap))


@dataclass(frozen=True)
class Mechanisms:
    parents: tuple[Parents, ...]
    regressions: tuple[Regression, ...]
    weights: Floats
    """`[child, parent]`."""
    baseline: Floats
    """The residuals, `[series, row]`."""
    incident: Floats

    @classmethod
    def fit(cls, periods: Periods, graph: Dag) -> "Mechanisms":
        normal = periods.innovations[0]
        weights = np.zeros((len(graph), len(graph)))
        regressions = []
        for child, parents in enumerate(graph.parents):
            regressions.append(Regression.fit(normal.covariance, normal.count, child, parents))
            weights[child, list(parents)] = regressions[-1].weights
        contrasts = np.eye(len(graph)) - weights
        residuals = contrasts @ periods.baseline, contrasts @ periods.incident
        return cls(tuple(graph.parents), tuple(regressions), weights, *residuals)

    def observed(self, child: int, seen: Mask) -> Mask:
        """The rows where the series and its parents had values; failing that, the series alone."""
        together: Mask = np.logical_and.reduce(seen[[child, *self.parents[child]]])
        return together if together.sum() >= min(2, seen[child].sum()) else seen[child]
