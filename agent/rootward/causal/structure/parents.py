"""Chooses a series' parents from the moment matrices alone."""

from collections.abc import Sequence

import numpy as np

from rootward.arrays import Floats, Ints, Mask
from rootward.causal.structure.graph import Graph, Parents
from rootward.causal.structure.whitening import Innovations

MOST_PARENTS = 24
PENALTY_PER_LOG_ROW = 2.5
LEAST_VARIANCE = 1e-12


class ParentSelector:
    """Forward and backward selection. The periods share their edges, but not their weights."""

    def __init__(self, periods: Sequence[Innovations]) -> None:
        self.covariances = np.stack([period.covariance for period in periods])
        self.counts = np.array([period.count for period in periods], float)
        self.penalty = PENALTY_PER_LOG_ROW * float(np.log(self.counts.sum())) / 2
        """The log-likelihood that an edge must earn."""
        self._variances = self.covariances.diagonal(axis1=1, axis2=2)

    def graph_in_order(self, order: Ints) -> Graph:
        """Each series takes its parents from those before it."""
        graph = Graph(len(order))
        earlier = np.zeros(len(order), bool)
        for child in order.tolist():
            graph.set_parents(child, self.select(child, earlier))
            earlier[child] = True
        return graph

    def select(self, child: int, allowed: Mask, start: Parents = ()) -> Parents:
        parents = start
        while len(parents) < MOST_PARENTS:
            gains = self.gains(child, parents) * allowed
            best = int(gains.argmax())
            if gains[best] <= self.penalty:
                break
            parents = (*parents, best)
        return self.prune(child, parents)

    def prune(self, child: int, parents: Parents) -> Parents:
        kept = sorted(parents)
        while kept:
            losses = self.losses(child, tuple(kept))
            weakest = int(losses.argmin())
            if losses[weakest] > self.penalty:
                break
            del kept[weakest]
        return tuple(kept)

    def gains(self, child: int, parents: Parents) -> Floats:
        """The log-likelihood that each other series would add as one more parent."""
        cross, variances = self.covariances[:, child], self._variances
        if parents:
            known = self.covariances.take(parents, axis=1)
            weights = np.linalg.inv(known.take(parents, axis=2)) @ known
            cross = cross - (weights[:, None, :, child] @ known)[:, 0]
            variances = variances - (weights * known).sum(axis=1)
        variances = np.maximum(variances, LEAST_VARIANCE)
        gains = self._likelihood(cross**2 / (variances * variances[:, child, None]))
        gains[[child, *parents]] = 0
        return gains

    def losses(self, child: int, parents: Parents) -> Floats:
        """The log-likelihood that dropping each parent would lose."""
        family = (child, *parents)
        precision = np.linalg.inv(among(self.covariances, family))
        diagonal = precision.diagonal(axis1=1, axis2=2)
        return self._likelihood(precision[:, 0, 1:] ** 2 / (diagonal[:, :1] * diagonal[:, 1:]))

    def _likelihood(self, squared_correlations: Floats) -> Floats:
        gains: Floats = self.counts @ np.log1p(-np.minimum(squared_correlations, 1 - 1e-12)) / -2
        return gains


def among(matrices: Floats, series: Parents) -> Floats:
    """The rows and columns of a matrix, or of each in a stack, that belong to `series`."""
    return matrices.take(series, axis=-2).take(series, axis=-1)
