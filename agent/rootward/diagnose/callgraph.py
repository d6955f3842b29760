"""Who calls whom, by the services' positions."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping

Edges = Mapping[int, set[int]]


class CallGraph:
    def __init__(self, calls: Iterable[tuple[int, int]]) -> None:
        self.callees: defaultdict[int, set[int]] = defaultdict(set)
        self.callers: defaultdict[int, set[int]] = defaultdict(set)
        for caller, callee in calls:
            if caller != callee:
                self.callees[caller].add(callee)
                self.callers[callee].add(caller)
        self.linked = {*self.callees, *self.callers}

    def below(self, service: int, through: Callable[[int], object] = lambda _: True) -> set[int]:
        """Itself and what it calls at any depth, going on only `through` some of them."""
        return set(_walk(self.callees, service, through))

    def above(self, service: int) -> set[int]:
        return set(_walk(self.callers, service))

    def path(self, callee: int, caller: int, through: Callable[[int], object]) -> list[int]:
        """A shortest way up, `through` some services if there is one. Empty if there is none."""
        for previous in (_walk(self.callers, callee, through), _walk(self.callers, callee)):
            path = [caller]
            while (step := previous.get(path[-1])) is not None:
                path.append(step)
            if len(path) > 1:
                return path[::-1]
        return []


def _walk(
    edges: Edges, start: int, through: Callable[[int], object] = lambda _: True
) -> dict[int, int | None]:
    """Every service that `start` leads to, itself included, with the step before on a short way."""
    previous: dict[int, int | None] = {start: None}
    queue = [start]
    for service in queue:
        if service == start or through(service):
            for neighbour in sorted(edges.get(service, set()) - previous.keys()):
                previous[neighbour] = service
                queue.append(neighbour)
    return previous
