"""A root cause graph for a terminal."""

from collections.abc import Iterator

from rootward.publish.text import survival_wording as say
from rootward.publish.text.verdict import printable
from rootward.survival.result import RootCauseGraph


def survival_text(graph: RootCauseGraph) -> str:
    return "\n".join(map(printable, _lines(graph)))


def _lines(graph: RootCauseGraph) -> Iterator[str]:
    yield say.headline(graph)
    yield from (f"  {line}" for line in (*say.findings(graph), say.census(graph)))
    if graph.effects:
        yield from ("", "Total effect on a unit's hazard, with its 95% interval")
        yield from _effects(graph)
    if graph.edges:
        undirected = not all(edge.directed for edge in graph.edges)
        yield from ("", "Graph" + " (— is an edge whose direction is not known)" * undirected)
        yield from _edges(graph)
    if remarks := [*say.cautions(graph), *graph.notes]:
        yield from ("", *remarks)


def _effects(graph: RootCauseGraph) -> Iterator[str]:
    for effect in graph.effects:
        yield f"  {effect.variable} {say.role(graph, effect)}. {say.basis(effect)}"
        for row in say.comparisons(effect):
            line = f"    {row.label}: {say.ratio(row.total)} ({say.interval(row.total)})"
            if row.all_covariates:
                line += f"; all covariates {say.ratio(row.all_covariates)}"
            if row.if_reversed:
                line += f"; if reversed {say.ratio(row.if_reversed)}"
            yield line


def _edges(graph: RootCauseGraph) -> Iterator[str]:
    for target in (graph.outcome, *graph.variables):
        if sources := [e.source for e in graph.edges if e.directed and e.target == target]:
            yield f"  {', '.join(sources)} → {target}"
    yield from (f"  {say.link(edge)}" for edge in graph.edges if not edge.directed)
