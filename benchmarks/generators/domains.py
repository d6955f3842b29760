"""A source and its shifted targets, from linear Gaussian models sized as in Table 5.1.

The dissertation gives no ranges for weights and noise, nor a rule for the outcome: those are ours.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rootward.model.arrays import Floats, Mask


class Design(NamedTuple):
    nodes: int
    link_chance: float
    disruption_chance: float
    source_rows: int
    target_rows: int


DESIGNS = {
    "D1": Design(31, 0.1, 0.6, 20_000, 10_000),
    "D2": Design(31, 0.07, 0.3, 5_000, 2_000),
    "D3": Design(61, 0.07, 0.5, 20_000, 10_000),
    "D4": Design(81, 0.05, 0.7, 5_000, 2_000),
    "D5": Design(101, 0.03, 0.7, 40_000, 15_000),
}


@dataclass(frozen=True)
class System:
    """Parents come before their children. Every draw is `[variable, row]`."""

    design: Design
    rng: np.random.Generator
    weights: Floats
    """`[child, parent]`."""
    means: Floats
    spreads: Floats
    outcome: int
    disrupted: Mask
    """The variables that the dissertation's targets perturb; never the outcome."""

    @classmethod
    def random(cls, design: Design, seed: int) -> "System":
        """The outcome has the most neighbours among the variables with a parent and a child."""
        rng, nodes = np.random.default_rng(seed), design.nodes
        links = np.zeros((nodes, nodes), bool)
        while not (inner := links.any(axis=0) & links.any(axis=1)).any():
            links = np.tri(nodes, k=-1, dtype=bool) & (rng.random(links.shape) < design.link_chance)
        outcome = int(np.argmax((links.sum(axis=0) + links.sum(axis=1)) * inner))
        centres = rng.uniform(0.5, 1.5, links.shape) * rng.choice([-1, 1], links.shape)
        weights = links * rng.normal(centres, rng.uniform(0.1, 0.3, links.shape))
        disrupted = (rng.random(nodes) < design.disruption_chance) & (np.arange(nodes) != outcome)
        means, spreads = rng.uniform(-10, 10, nodes), rng.uniform(0.5, 3, nodes)
        return cls(design, rng, weights, means, spreads, outcome, disrupted)

    @property
    def parents(self) -> Mask:
        parents: Mask = self.weights[self.outcome] != 0
        return parents

    @property
    def children(self) -> Mask:
        children: Mask = self.weights[:, self.outcome] != 0
        return children

    @property
    def blanket(self) -> Mask:
        blanket: Mask = self.parents | self.children | self.weights[self.children].any(axis=0)
        blanket[self.outcome] = False
        return blanket

    def source(self) -> Floats:
        return self._drawn(self.design.source_rows, self.means)

    def unshifted(self) -> Floats:
        return self._drawn(self.design.target_rows, self.means)

    def with_means_moved(self, which: Mask) -> Floats:
        steps = self.rng.integers(1, 6, len(which))
        return self._drawn(self.design.target_rows, self.means + steps * which)

    def with_zeros(self, which: Mask) -> Floats:
        """A surgical intervention: the variables are cut off from their causes."""
        return self._drawn(self.design.target_rows, self.means, free=~which)

    def _drawn(self, rows: int, means: Floats, free: Mask | bool = True) -> Floats:
        values = self.rng.normal(means[:, None], self.spreads[:, None], (len(means), rows))
        for child, is_free in enumerate(np.broadcast_to(free, len(means))):
            parents = np.flatnonzero(self.weights[child])
            values[child] += self.weights[child, parents] @ values[parents]
            values[child] *= is_free
        return values
