"""Directs the edges that knowledge or the data settle.

causal-learn's own step lets the first of two conflicting colliders win, so its result depends on
the variables' order. Here an edge that is claimed both ways stays undirected.
"""

from collections.abc import Collection, Iterator
from itertools import combinations

from rootward.survival.graph import Graph
from rootward.survival.independence import MixedTest
from rootward.survival.knowledge import Arrow, Knowledge
from rootward.survival.skeleton import Skeleton

_OPENED = 0.01
"""A weak chain also looks independent, so a collider must make its parents dependent."""


def orient(graph: Graph, skeleton: Skeleton, test: MixedTest, knowledge: Knowledge) -> None:
    colliders = set(_collider_arrows(graph, skeleton, test))
    known = knowledge.required | {(effect, cause) for cause, effect in knowledge.forbidden}
    for cause, effect in sorted(known):
        if effect in graph.neighbours.get(cause, ()):
            graph.direct(cause, effect)
    _direct_undisputed(graph, colliders)
    propagate(graph, disputed=colliders)


def propagate(graph: Graph, disputed: Collection[Arrow] = ()) -> None:
    """Directs what follows from the directed edges, but never against a `disputed` arrow."""
    while _direct_undisputed(graph, {a for a in _meek_arrows(graph) if a[::-1] not in disputed}):
        pass


def _collider_arrows(graph: Graph, skeleton: Skeleton, test: MixedTest) -> Iterator[Arrow]:
    for middle in graph.names:
        for one, other in combinations(sorted(graph.adjacent(middle)), 2):
            given = skeleton.separators.get(frozenset((one, other)))
            if given is None or middle in given or other in graph.adjacent(one):
                continue
            if test.p_value(one, other, [*sorted(given), middle]) < _OPENED:
                yield from ((one, middle), (other, middle))


def _meek_arrows(graph: Graph) -> Iterator[Arrow]:
    """Where the other direction would make a new collider or a cycle (Meek's rules 1 to 3)."""
    for cause in graph.names:
        for effect in graph.neighbours[cause]:
            between = graph.neighbours[cause] & graph.parents[effect]
            if (
                graph.parents[cause] - graph.adjacent(effect)
                or effect in graph.descendants(cause)
                or any(b not in graph.adjacent(a) for a, b in combinations(between, 2))
            ):
                yield cause, effect


def _direct_undisputed(graph: Graph, arrows: set[Arrow]) -> bool:
    """Directs the open edges, but for arrows that form a cycle. Tells whether any was left."""
    arrows = {(cause, effect) for cause, effect in arrows if effect in graph.neighbours[cause]}
    arrows -= {(effect, cause) for cause, effect in arrows}
    trial = Graph(graph.names)
    for cause, effect in [*arrows, *((e.source, e.target) for e in graph.edges() if e.directed)]:
        trial.direct(cause, effect)
    sound = [(cause, effect) for cause, effect in arrows if cause not in trial.descendants(effect)]
    for arrow in sound:
        graph.direct(*arrow)
    return bool(sound)
