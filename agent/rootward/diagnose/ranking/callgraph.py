"""What a call graph adds: a caller's trouble is no news when its callee has the same."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from rootward.diagnose.ranking.suspects import Suspect

EXPLAINED = 0.5
"""The weight left to a caller's symptoms. It is not zero, as the graph may be wrong."""
CALLEE_RANGE = (0.3, 0.7)
"""As a callee's weight goes through these parts of its caller's, it comes to explain it."""


class CallGraph:
    def __init__(self, calls: Iterable[tuple[str, str]]) -> None:
        self._callees: dict[str, set[str]] = defaultdict(set)
        self._callers: dict[str, set[str]] = defaultdict(set)
        for caller, callee in calls:
            self._callees[caller].add(callee)
            self._callers[callee].add(caller)

    def apply(self, suspects: Sequence[Suspect], front: str) -> None:
        """Discounts the callers of other suspects, and notes each one's path to `front`."""
        weights = {suspect.service: suspect.weight for suspect in suspects}
        below = {service: _walk(self._callees, service) for service in weights}
        # Trouble comes up to the outcome from below. Edges that say otherwise explain nothing,
        # which makes a graph that was given backwards harmless.
        for service in _walk(self._callers, front):
            weights.pop(service, None)
        paths = _walk(self._callees, front)
        for suspect in suspects:
            suspect.path = suspect.path or _back(paths, suspect.service)
            if suspect.off_path and suspect.service not in paths and len(paths) > 1:
                # Alone, a missing path may only mean that the graph is partial.
                suspect.discount *= EXPLAINED
            callees = below[suspect.service].keys() & weights.keys()
            one_way = (callee for callee in callees if suspect.service not in below[callee])
            strongest = max(map(weights.__getitem__, one_way), default=0)
            part = float(np.interp(strongest / max(suspect.weight, 1e-9), CALLEE_RANGE, (0, 1)))
            if part > 0.5 and suspect.outer > suspect.inner:
                suspect.role = "symptom"
            suspect.outer *= 1 - part * (1 - EXPLAINED)


def _walk(edges: Mapping[str, set[str]], start: str) -> dict[str, str | None]:
    """Every service that `start` leads to, itself included, with the step before on a short way."""
    previous: dict[str, str | None] = {start: None}
    queue = [start]
    for service in queue:
        for neighbour in sorted(edges.get(service, set()) - previous.keys()):
            previous[neighbour] = service
            queue.append(neighbour)
    return previous


def _back(previous: Mapping[str, str | None], service: str) -> tuple[str, ...]:
    path = [service] if service in previous else []
    while path and (step := previous[path[-1]]) is not None:
        path.append(step)
    return tuple(path) if len(path) > 1 else ()
