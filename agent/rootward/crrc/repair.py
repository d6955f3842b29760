"""Improves a graph by reversing edges and choosing parents again."""

import math
from functools import cache

from rootward.crrc.graph import Dag, Parents
from rootward.crrc.likelihood import Likelihood
from rootward.crrc.parents import ParentSelector

Move = dict[int, Parents]
"""New parents for some series."""

MOST_PASSES = 6
LEAST_GAIN = 1e-3
"""Equivalent graphs differ by rounding, which must not decide between them."""
MOST_LOSS = 40.0
LOOKAHEAD = 2
"""Among Gaussian series a reversal may pay only once a few more have followed it."""
TRIES_PER_SERIES = 24
"""Bounds the search in dense clusters of near-copies, where every reversal is about as good."""


class Repair:
    def __init__(self, graph: Dag, selector: ParentSelector, likelihood: Likelihood) -> None:
        self._graph = graph
        self._selectors = [selector, selector.pooled()] if len(selector.counts) > 1 else [selector]
        self._score = cache(likelihood.score)
        self._prune = selector.prune
        self._tries = 0

    def run(self) -> None:
        for lookahead in (0, LOOKAHEAD):
            for _ in range(MOST_PASSES):
                self._tries = TRIES_PER_SERIES * len(self._graph)
                moves = [self._reverse(edge, lookahead) for edge in self._graph.edges()]
                if lookahead and not any(moves):
                    break
                moves += [self._reselect(child) for child in range(len(self._graph))]
                if not any(moves):
                    break

    def margin(self, parent: int, child: int) -> float:
        """The log-likelihood by which an edge beats its reverse."""
        move = self._reversal(parent, child)
        return -self._gain(move) if move else math.inf

    def _reversal(self, parent: int, child: int) -> Move:
        """Empty if the edge is gone, or if reversing it would close a cycle."""
        others = set(self._graph.parents[child]) - {parent}
        if parent not in self._graph.parents[child] or parent in self._graph.upstream(others):
            return {}
        shared = sorted(others.union(self._graph.parents[parent]))
        return {
            child: self._prune(child, tuple(shared)),
            parent: self._prune(parent, tuple(sorted([*shared, child]))),
        }

    def _reverse(
        self,
        edge: tuple[int, int],
        lookahead: int,
        gain: float = 0,
        taken: tuple[set[int], ...] = (),
    ) -> bool:
        """Reverses an edge if that pays, alone or with up to `lookahead` reversals next to it."""
        self._tries -= 1
        move = self._reversal(*edge)
        gain += self._gain(move)
        if not move or gain < -MOST_LOSS:
            return False
        undo = self._apply(move)
        if gain > LEAST_GAIN:
            return True
        taken = (*taken, set(edge))
        for following in self._graph.edges_at(edge) if lookahead and self._tries > 0 else ():
            if set(following) not in taken and self._reverse(following, lookahead - 1, gain, taken):
                return True
        self._apply(undo)
        return False

    def _reselect(self, child: int) -> bool:
        """Pooling the periods finds a weak parent whose absence passes for a changed mechanism."""
        allowed = ~self._graph.mask(self._graph.downstream([child]))
        parents = self._graph.parents[child]
        moves = [{child: by.select(child, allowed, parents)} for by in self._selectors]
        best = max(moves, key=self._gain)
        if self._gain(best) < LEAST_GAIN:
            return False
        self._apply(best)
        return True

    def _gain(self, move: Move) -> float:
        return sum(
            self._score(child, parents) - self._score(child, self._graph.parents[child])
            for child, parents in move.items()
        )

    def _apply(self, move: Move) -> Move:
        """Returns the move that undoes it."""
        undo = {child: self._graph.parents[child] for child in move}
        for child, parents in move.items():
            self._graph.set_parents(child, parents)
        return undo
