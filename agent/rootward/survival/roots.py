"""Which ancestors are roots, where undirected edges leave that open."""

from collections.abc import Sequence
from copy import deepcopy

from rootward.survival.cohort import CodedCohort
from rootward.survival.graph import Graph
from rootward.survival.orientation import propagate


def rivals(graph: Graph, name: str) -> set[str]:
    """The members of a variable's undirected group that may be the root of that group."""
    group = graph.undirected_group(name)
    if any(graph.parents[member] - group for member in group):
        return set()
    return {member for member in group if not graph.parents[member]}


def presumed_graph(graph: Graph, cohort: CodedCohort) -> Graph:
    """Makes a group's only category its root: categories are chosen, and measurements follow."""
    presumed = deepcopy(graph)
    discrete = {name for name, variable in cohort.variables.items() if variable.is_discrete}
    for name in graph.names:
        if rivals(graph, name) & discrete == {name}:
            for neighbour in graph.neighbours[name]:
                presumed.direct(name, neighbour)
    propagate(presumed)
    return presumed


def unsettled(graph: Graph, roots: Sequence[str]) -> tuple[tuple[str, ...], ...]:
    """Each root's group of rivals, with the roots first."""
    groups = dict.fromkeys(frozenset(rivals(graph, root)) for root in roots)
    return tuple(
        (*(root for root in roots if root in group), *sorted(group.difference(roots)))
        for group in groups
        if len(group) > 1
    )
