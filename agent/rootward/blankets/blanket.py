"""The Markov blanket of an outcome, and what each member is to it."""

from functools import cached_property
from typing import Literal

import numpy as np

from rootward.blankets.directions import possible_edges
from rootward.blankets.sample import Sample
from rootward.blankets.search import Variables, inter_iamb, si_hiton_pc
from rootward.model.arrays import Ints, Mask

Relation = Literal["parent", "child", "neighbour", "spouse"]
"""A neighbour is a parent or a child, where the data can't tell which."""

MOST_ORDERED = 40


class Blanket:
    def __init__(self, sample: Sample, outcome: int, candidates: Ints) -> None:
        self.sample, self.outcome = sample, outcome
        self.members = inter_iamb(sample, outcome, candidates)

    @cached_property
    def neighbours(self) -> Variables:
        """The parents and children."""
        return si_hiton_pc(self.sample, self.outcome, self.members)

    def relation(self, member: int) -> Relation:
        ordered, edges = self._graph
        if member not in ordered:
            if member not in self.neighbours:
                return "spouse"
            return "parent" if self._collides_with_parents(member) else "neighbour"
        up, down = edges[0, ordered.index(member)], edges[ordered.index(member), 0]
        if up == down:
            return "neighbour" if up else "spouse"
        return "parent" if up else "child"

    def causes_of(self, member: int) -> list[int]:
        """The members that are known to be its parents."""
        ordered, edges = self._graph
        if member not in ordered:
            return []
        at = ordered.index(member)
        return [ordered[i] for i in np.flatnonzero(edges[at] & ~edges[:, at]) if i]

    def downstream_of(self, members: Variables) -> set[int]:
        """The given members, and the spouses that may lie downstream of them."""
        ordered, edges = self._graph
        spouses = ~edges[0] & ~edges[:, 0] & (np.arange(len(ordered)) > 0)
        reached = np.isin(ordered, members)
        while (new := (edges @ reached) & spouses & ~reached).any():
            reached |= new
        return {*members, *np.array(ordered)[reached].tolist()}

    def _collides_with_parents(self, member: int) -> bool:
        """Holding the outcome fixed ties a parent to the other parents, and frees a child."""
        parents = np.array(self.causes_of(self.outcome), np.intp)
        free, held = (
            self.sample.evidence(member, given, parents) for given in ((), [self.outcome])
        )
        return bool(held @ held - free @ free > self.sample.threshold**2)

    @cached_property
    def _graph(self) -> tuple[list[int], Mask]:
        """The outcome and its most telling members, and their edges."""
        sample, members = self.sample, np.array(self.members, np.intp)
        evidence = sample.evidence_within(self.outcome, self.members)
        strongest = members[np.argsort(-evidence, kind="stable")[:MOST_ORDERED]]
        ordered = [self.outcome, *strongest.tolist()]
        return ordered, possible_edges(*sample.correlation_matrix(ordered), sample.threshold)
