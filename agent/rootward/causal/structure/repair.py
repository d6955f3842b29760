"""Improves a graph by reversing edges and choosing parents again."""

from functools import cache

from rootward.causal.structure.graph import Graph, Parents
from rootward.causal.structure.likelihood import Likelihood
from rootward.causal.structure.parents import ParentSelector

MOST_PASSES = 6
LEAST_GAIN = 1e-3
"""Equivalent graphs differ by rounding, which must not decide between them."""


class Repair:
    def __init__(self, graph: Graph, selector: ParentSelector, likelihood: Likelihood) -> None:
        self._graph = graph
        self._selector = selector
        self._score = cache(likelihood.score)
        self._prune = cache(selector.prune)

    def run(self) -> None:
        for _ in range(MOST_PASSES):
            moves = [self._reverse(parent, child) for parent, child in self._graph.edges()]
            moves += [self._reselect(child) for child in range(len(self._graph))]
            if not any(moves):
                break

    def margin(self, parent: int, child: int) -> float:
        """The log-likelihood by which an edge beats its reverse."""
        return (
            -self._gain(self._reversal(parent, child))
            if self._free(parent, child)
            else float("inf")
        )

    def _free(self, parent: int, child: int) -> bool:
        """Whether the edge exists, and is the only way from parent to child."""
        parents = self._graph.parents[child]
        return parent in parents and parent not in self._graph.upstream(set(parents) - {parent})

    def _reversal(self, parent: int, child: int) -> dict[int, Parents]:
        shared = sorted({*self._graph.parents[child], *self._graph.parents[parent]} - {parent})
        return {
            child: self._prune(child, tuple(shared)),
            parent: self._prune(parent, (*shared, child)),
        }

    def _reverse(self, parent: int, child: int) -> bool:
        return self._free(parent, child) and self._take(self._reversal(parent, child))

    def _reselect(self, child: int) -> bool:
        allowed = ~self._graph.mask(self._graph.downstream([child]))
        return self._take(
            {child: self._selector.select(child, allowed, self._graph.parents[child])}
        )

    def _gain(self, move: dict[int, Parents]) -> float:
        return sum(
            self._score(child, parents) - self._score(child, self._graph.parents[child])
            for child, parents in move.items()
        )

    def _take(self, move: dict[int, Parents]) -> bool:
        if self._gain(move) < LEAST_GAIN:
            return False
        for child, parents in move.items():
            self._graph.set_parents(child, parents)
        return True
