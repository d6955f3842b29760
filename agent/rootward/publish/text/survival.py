"""A root cause graph for a terminal."""

from collections.abc import Iterator, Sequence

from rootward.publish.text import survival_wording as say
from rootward.publish.text.verdict import printable
from rootward.survival.result import RootCauseGraph
from rootward.survival.wording.headline import headline


def survival_text(graph: RootCauseGraph, warnings: Sequence[str] = ()) -> str:
    return "\n".join(map(printable, _lines(graph, warnings)))


def _lines(graph: RootCauseGraph, warnings: Sequence[str]) -> Iterator[str]:
    yield headline(graph)
    yield from (f"  {line}" for line in (*say.opening(graph), *warnings, say.census(graph)))
    if graph.effects:
        yield from ("", f"{say.question(graph)}, with the 95% interval")
        yield from _effects(graph)
    if graph.edges:
        undirected = not all(edge.directed for edge in graph.edges)
        yield from ("", "Graph" + " (— is an edge whose direction is not known)" * undirected)
        yield from _edges(graph)
    if remarks := say.details(graph):
        yield from ("", *remarks)


def _effects(graph: RootCauseGraph) -> Iterator[str]:
    for effect in say.ranked(graph):
        yield f"  {effect.variable} {say.role(graph, effect)}. {say.basis(effect)}".rstrip()
        for row in say.shown(effect):
            line = f"    {say.sides(graph, effect, row)}: {say.size(row)} ({say.interval(row)})"
            yield "; ".join([line, *say.asides(graph, effect, row)])


def _edges(graph: RootCauseGraph) -> Iterator[str]:
    for target in (graph.outcome, *graph.variables):
        if sources := [e.source for e in graph.edges if e.directed and e.target == target]:
            yield f"  {', '.join(sources)} → {target}"
    yield from (f"  {say.link(edge)}" for edge in graph.edges if not edge.directed)
