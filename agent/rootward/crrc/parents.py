"""Chooses a series' parents from the moment matrices alone."""

from collections.abc import Sequence

import numpy as np

from rootward.crrc.graph import Dag, Parents
from rootward.crrc.whitening import Innovations
from rootward.model.arrays import Floats, Ints, Mask

MOST_PARENTS = 24
PENALTY_PER_LOG_ROW = 2.5
LEAST_VARIANCE = 1e-12


class ParentSelector:
    """Forward and backward selection. The periods share their edges, but not their weights."""

    def __init__(self, covariances: Floats, counts: Floats) -> None:
        self.covariances = covariances
        """`[period, series, series]`."""
        self.counts = counts
        self.penalty = PENALTY_PER_LOG_ROW * float(np.log(self.counts.sum())) / 2
        """The log-likelihood that an edge must earn."""
        self._variances = self.covariances.diagonal(axis1=1, axis2=2)
        self._offers: dict[tuple[int, Parents], list[int]] = {}
        self._pruned: dict[tuple[int, Parents], Parents] = {}

    @classmethod
    def of(cls, periods: Sequence[Innovations]) -> "ParentSelector":
        counts = np.array([period.count for period in periods], float)
        return cls(np.stack([period.covariance for period in periods]), counts)

    def pooled(self) -> "ParentSelector":
        """A selector that treats all periods as one."""
        covariance = np.average(self.covariances, axis=0, weights=self.counts, keepdims=True)
        return ParentSelector(covariance, self.counts.sum(keepdims=True))

    def graph_in_order(self, order: Ints) -> Dag:
        """Each series takes its parents from those before it."""
        graph = Dag(len(order))
        earlier = np.zeros(len(order), bool)
        for child in order.tolist():
            graph.set_parents(child, self.select(child, earlier))
            earlier[child] = True
        return graph

    def select(self, child: int, allowed: Mask, start: Parents = ()) -> Parents:
        """Adds the best of the allowed series to `start` while that pays, then prunes."""
        parents = start
        while len(parents) < MOST_PARENTS:
            best = next((i for i in self._worthwhile(child, parents) if allowed[i]), None)
            if best is None:
                break
            parents = tuple(sorted([*parents, best]))
        return self.prune(child, parents)

    def prune(self, child: int, parents: Parents) -> Parents:
        """Drops the weakest parent until each earns its penalty."""
        if parents and (child, parents) not in self._pruned:
            precision = np.linalg.inv(among(self.covariances, (child, *parents)))
            diagonal = precision.diagonal(axis1=1, axis2=2)
            losses = self._likelihood(
                precision[:, 0, 1:] ** 2 / (diagonal[:, :1] * diagonal[:, 1:])
            )
            weakest = losses.argmin()
            fewer = parents[:weakest] + parents[weakest + 1 :]
            keep = losses[weakest] > self.penalty
            self._pruned[child, parents] = parents if keep else self.prune(child, fewer)
        return self._pruned.get((child, parents), ())

    def _worthwhile(self, child: int, parents: Parents) -> list[int]:
        """The series that would earn their penalty as one more parent, best first."""
        if (child, parents) not in self._offers:
            cross, variances = self.covariances[:, child], self._variances
            if parents:
                known = self.covariances.take(parents, axis=1)
                weights = np.linalg.inv(known.take(parents, axis=2)) @ known
                cross = cross - (weights[:, None, :, child] @ known)[:, 0]
                variances = np.maximum(variances - (weights * known).sum(axis=1), LEAST_VARIANCE)
            gains = self._likelihood(cross**2 / (variances * variances[:, child, None]))
            worthwhile = np.flatnonzero(gains > self.penalty)
            ranked = worthwhile[np.argsort(-gains[worthwhile], kind="stable")].tolist()
            self._offers[child, parents] = [i for i in ranked if i != child and i not in parents]
        return self._offers[child, parents]

    def _likelihood(self, squared_correlations: Floats) -> Floats:
        gains: Floats = self.counts @ np.log1p(-np.minimum(squared_correlations, 1 - 1e-12)) / -2
        return gains


def among(matrices: Floats, series: Parents) -> Floats:
    """The rows and columns of a matrix, or of each in a stack, that belong to `series`."""
    return matrices.take(series, axis=-2).take(series, axis=-1)
