"""A directed acyclic graph whose edges can be changed one node at a time."""

from collections.abc import Iterable, Sequence

import numpy as np

from rootward.model.arrays import Mask

Parents = tuple[int, ...]


class Dag:
    def __init__(self, size: int) -> None:
        self.parents: list[Parents] = [()] * size
        self._children: list[set[int]] = [set() for _ in range(size)]

    def __len__(self) -> int:
        return len(self.parents)

    def set_parents(self, child: int, parents: Parents) -> None:
        for parent in self.parents[child]:
            self._children[parent].remove(child)
        for parent in parents:
            self._children[parent].add(child)
        self.parents[child] = parents

    def edges(self) -> list[tuple[int, int]]:
        """Pairs of parent and child."""
        return [(parent, child) for child, parents in enumerate(self.parents) for parent in parents]

    def edges_at(self, nodes: Sequence[int]) -> list[tuple[int, int]]:
        """The edges into or out of any of the nodes."""
        inward = {(parent, node) for node in nodes for parent in self.parents[node]}
        return sorted(inward | {(node, child) for node in nodes for child in self._children[node]})

    def upstream(self, nodes: Iterable[int]) -> set[int]:
        """The nodes and their ancestors."""
        return _closure(nodes, self.parents)

    def downstream(self, nodes: Iterable[int]) -> set[int]:
        """The nodes and their descendants."""
        return _closure(nodes, self._children)

    def mask(self, nodes: Iterable[int]) -> Mask:
        marked = np.zeros(len(self), bool)
        marked[list(nodes)] = True
        return marked


def _closure(starts: Iterable[int], neighbours: Sequence[Iterable[int]]) -> set[int]:
    found = set(starts)
    waiting = list(found)
    while waiting:
        for node in neighbours[waiting.pop()]:
            if node not in found:
                found.add(node)
                waiting.append(node)
    return found
