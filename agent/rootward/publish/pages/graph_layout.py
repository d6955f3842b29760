"""Draws a root cause graph in layers, with causes above their effects. Positions are pixels."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from markupsafe import Markup

from rootward.survival.result import Edge, RootCauseGraph
from rootward.survival.wording.terms import title

BOX_HEIGHT = 32
_ROW, _GAP, _LETTER, _PADDING, _ARROWHEAD = 76, 16, 9, 24, 7
_LONGEST_LABEL, _MOST_EDGES, _SWEEPS = 26, 30, 6


class Box(NamedTuple):
    name: str
    label: str
    style: str
    x: float
    """Of the middle."""
    y: float
    width: float


class Wire(NamedTuple):
    path: Markup
    directed: bool
    leads_to_outcome: bool


class Drawing(NamedTuple):
    width: float
    height: float
    boxes: list[Box]
    wires: list[Wire]


class Outline(NamedTuple):
    """What is drawn, wherever it goes."""

    order: list[str]
    edges: list[Edge]
    labels: dict[str, str]
    styles: dict[str, str]

    def leads_to_outcome(self, edge: Edge) -> bool:
        return "aside" not in (self.styles[edge.source], self.styles[edge.target])


@dataclass(eq=False)
class _Place:
    """A box, or a point where a long edge crosses a layer."""

    layer: int
    width: float = 0
    x: float = 0
    above: list["_Place"] = field(default_factory=list)
    below: list["_Place"] = field(default_factory=list)


def outline_of(graph: RootCauseGraph, longest_label: int) -> Outline:
    """Of a crowded graph, the direct causes and as many of the strongest ancestors as fit."""
    ancestors = {graph.outcome, *(effect.variable for effect in graph.effects)}
    edges = list(graph.edges)
    optional = [e.variable for e in graph.effects if e.variable not in graph.direct_causes]
    for count in reversed(range(len(optional) + 1)):
        if len(edges) > _MOST_EDGES:
            shown = {graph.outcome, *graph.direct_causes, *optional[:count]}
            edges = [edge for edge in edges if {edge.source, edge.target} <= shown]
    if len(edges) > _MOST_EDGES:
        edges = [edge for edge in edges if edge.target == graph.outcome]
    order = _top_down(graph, edges)
    labels = _labels({name: title(graph, name) for name in order}, longest_label)
    return Outline(order, edges, labels, {name: _style(graph, name, ancestors) for name in order})


def drawing_of(graph: RootCauseGraph) -> Drawing | None:
    order, edges, labels, styles = outline = outline_of(graph, _LONGEST_LABEL)
    if not edges:
        return None
    ends = [sorted((edge.source, edge.target), key=order.index) for edge in edges]
    places = {
        name: _Place(layer, max(48, _PADDING + _LETTER * len(labels[name])))
        for name, layer in _layers(order, ends, graph.outcome).items()
    }
    routes = [_route(places[upper], places[lower]) for upper, lower in ends]
    width = _arrange(list(dict.fromkeys(place for route in routes for place in route)))
    return Drawing(
        width,
        _ROW * max(place.layer for place in places.values()) + BOX_HEIGHT,
        [
            Box(name, labels[name], styles[name], p.x, p.layer * _ROW, p.width)
            for name, p in places.items()
        ],
        [
            Wire(_path(route, edge.directed), edge.directed, outline.leads_to_outcome(edge))
            for edge, route in zip(edges, routes, strict=True)
        ],
    )


def _labels(titles: dict[str, str], longest: int) -> dict[str, str]:
    """Titles that would be cut to the same label show the part in which they differ."""
    alike = defaultdict(list)
    for name, whole in titles.items():
        alike[_cut(whole, longest)].append(name)
    labels = {}
    for label, names in alike.items():
        letters = zip(*(titles[name] for name in names), strict=False)
        shared = next((at for at, column in enumerate(letters) if len(set(column)) > 1), 0)
        start = max(shared - longest // 3, 0)
        for name in names:
            labels[name] = _cut(f"…{titles[name][start:]}", longest) if start else label
    return labels


def _cut(title: str, longest: int) -> str:
    """A box has no room for a checksum. Names of pods and images differ at their ends."""
    head, tail = title[: longest * 3 // 4], title[1 - longest // 4 :]
    return title if len(title) <= longest else f"{head}…{tail}"


def _style(graph: RootCauseGraph, name: str, ancestors: set[str]) -> str:
    if name == graph.outcome:
        return "end"
    return "root" if name in graph.root_causes else "between" if name in ancestors else "aside"


def _top_down(graph: RootCauseGraph, edges: list[Edge]) -> list[str]:
    """Parents first. Undirected edges run away from the roots."""
    left = {name for edge in edges for name in (edge.source, edge.target)}
    order: list[str] = []
    ranks = {name: at for at, name in enumerate(graph.root_causes)}
    while left:
        waiting = {e.target for e in edges if e.directed and e.source in left}
        reached = {
            name
            for e in edges
            for name, other in ((e.source, e.target), (e.target, e.source))
            if other not in left
        }
        order.append(
            min(left - waiting, key=lambda n: (ranks.get(n, len(ranks)), n not in reached, n))
        )
        left.remove(order[-1])
    return order


def _layers(order: list[str], ends: list[list[str]], outcome: str) -> dict[str, int]:
    layers: dict[str, int] = {}
    for name in order:
        layers[name] = max((layers[upper] + 1 for upper, lower in ends if lower == name), default=0)
    if outcome in layers:
        layers[outcome] = max(layers.values())
    for name in reversed(order):
        lowest = (layers[lower] - 1 for upper, lower in ends if upper == name)
        layers[name] = min(lowest, default=layers[name])
    return layers


def _route(upper: _Place, lower: _Place) -> list[_Place]:
    route = [upper, *map(_Place, range(upper.layer + 1, lower.layer)), lower]
    for one, other in pairwise(route):
        one.below.append(other)
        other.above.append(one)
    return route


def _arrange(places: list[_Place]) -> float:
    """Moves each place towards those it is joined to, and gives the width of the whole."""
    rows = defaultdict(list)
    for place in places:
        rows[place.layer].append(place)
    width = max(sum(place.width + _GAP for place in row) for row in rows.values())
    width = max(width, min(1.4 * width, 320))
    for sweep in range(_SWEEPS + 1):
        upwards = sweep % 2 == 1
        for layer in sorted(rows, reverse=upwards):
            row = rows[layer]
            row.sort(key=lambda p: fmean(o.x for o in (p.below if upwards else p.above) or [p]))
            gap = (width - sum(place.width for place in row)) / len(row)
            left = gap / 2
            for place in row:
                place.x = left + place.width / 2
                left += place.width + gap
    return width


def _path(route: list[_Place], directed: bool) -> Markup:
    steps = []
    for upper, lower in pairwise(route):
        start, end = _port(upper, lower, upper.below), _port(lower, upper, lower.above)
        top, bottom = upper.layer * _ROW + BOX_HEIGHT, lower.layer * _ROW
        if directed and lower is route[-1]:
            bottom -= _ARROWHEAD
        middle = (top + bottom) / 2
        steps.append(
            f"{start:.0f} {top}C{start:.0f} {middle} {end:.0f} {middle} {end:.0f} {bottom}"
        )
    return Markup("M" + "L".join(steps))


def _port(place: _Place, other: _Place, others: list[_Place]) -> float:
    """Edges meet a box side by side, in the order in which they arrive."""
    rank = sorted(others, key=lambda one: one.x).index(other)
    return place.x + 0.85 * place.width * ((rank + 0.5) / len(others) - 0.5)
