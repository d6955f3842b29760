"""A graph with directed and undirected edges."""

from collections.abc import Callable, Collection, Iterable

from rootward.survival.result import Edge


class Graph:
    def __init__(self, names: Iterable[str]) -> None:
        self.names = sorted(names)
        self.parents = {name: set[str]() for name in self.names}
        self.children = {name: set[str]() for name in self.names}
        self.neighbours = {name: set[str]() for name in self.names}
        """By undirected edges."""

    def join(self, one: str, other: str) -> None:
        self.neighbours[one].add(other)
        self.neighbours[other].add(one)

    def direct(self, cause: str, effect: str) -> None:
        self.neighbours[cause].discard(effect)
        self.neighbours[effect].discard(cause)
        self.parents[effect].add(cause)
        self.children[cause].add(effect)

    def adjacent(self, name: str) -> set[str]:
        return self.parents[name] | self.children[name] | self.neighbours[name]

    def descendants(self, name: str) -> set[str]:
        return _reach(name, self.children.__getitem__)

    def possible_descendants(self, name: str, avoiding: Collection[str]) -> set[str]:
        return _reach(name, lambda n: (self.children[n] | self.neighbours[n]).difference(avoiding))

    def possible_ancestors(self, name: str) -> set[str]:
        return _reach(name, lambda n: self.parents[n] | self.neighbours[n])

    def undirected_group(self, name: str) -> set[str]:
        return {name} | _reach(name, self.neighbours.__getitem__)

    def edges(self) -> tuple[Edge, ...]:
        return tuple(
            Edge(source, target, directed=target in self.children[source])
            for source in self.names
            for target in sorted(self.children[source] | self.neighbours[source])
            if target in self.children[source] or source < target
        )


def _reach(start: str, step: Callable[[str], set[str]]) -> set[str]:
    reached, frontier = {start}, [start]
    while frontier:
        new = step(frontier.pop()) - reached
        reached |= new
        frontier += new
    return reached - {start}
