"""Grafana's JSON for each kind of panel."""

from collections.abc import Iterator, Mapping, Sequence
from string import ascii_uppercase
from typing import Any

Json = dict[str, Any]

DATA_SOURCE = {"type": "prometheus", "uid": "${datasource}"}
_GRID_WIDTH = 24


def _panel(kind: str, title: str, description: str, queries: Sequence[Json], **rest: Any) -> Json:
    targets = [
        {"refId": letter, "datasource": DATA_SOURCE, **query}
        for letter, query in zip(ascii_uppercase, queries, strict=False)
    ]
    heading = {"type": kind, "title": title, "description": description}
    return {**heading, "datasource": DATA_SOURCE, "targets": targets, **rest}


def _over_time(legends: Mapping[str, str]) -> list[Json]:
    return [{"expr": q, "legendFormat": legend, "range": True} for legend, q in legends.items()]


def _now(*queries: str) -> list[Json]:
    return [{"expr": q, "format": "table", "instant": True, "range": False} for q in queries]


def _fields(**defaults: Any) -> Json:
    return {"defaults": defaults, "overrides": []}


def chart(title: str, description: str, unit: str, legends: Mapping[str, str]) -> Json:
    """`legends` maps each legend to its query."""
    fields = _fields(unit=unit, min=0, color={"mode": "palette-classic"})
    options = {"legend": {"showLegend": True, "displayMode": "list", "placement": "bottom"}}
    queries = _over_time(legends)
    return _panel("timeseries", title, description, queries, fieldConfig=fields, options=options)


def timeline(
    title: str, description: str, legends: Mapping[str, str], states: Sequence[tuple[str, str]]
) -> Json:
    """A value of 1 shows as the first of `states`, each a text and a colour, and so on."""
    named = {str(n): {"text": text, "color": colour} for n, (text, colour) in enumerate(states, 1)}
    # In the default mode, thresholds, the panel would ignore the mappings.
    colour = {"mode": "fixed", "fixedColor": "gray"}
    return _panel(
        "state-timeline",
        title,
        description,
        _over_time(legends),
        fieldConfig=_fields(color=colour, mappings=[{"type": "value", "options": named}]),
        options={"mergeValues": True, "showValue": "auto", "legend": {"showLegend": False}},
    )


def table(title: str, description: str, query: str, columns: Mapping[str, str]) -> Json:
    """`columns` maps labels, and `Value`, to their headings."""
    organized = {
        "excludeByName": {"Time": True},
        "indexByName": {name: place for place, name in enumerate(columns)},
        "renameByName": dict(columns),
    }
    return _panel(
        "table",
        title,
        description,
        _now(query),
        fieldConfig=_fields(),
        options={"sortBy": [{"displayName": next(iter(columns.values())), "desc": False}]},
        transformations=[{"id": "organize", "options": organized}],
    )


def node_graph(title: str, description: str, nodes: str, edges: str) -> Json:
    """The panel knows the two frames by their `id` and `source` labels.

    Queries named `nodes` and `edges` would be taken even when empty, and then raise an error.
    """
    return _panel("nodeGraph", title, description, _now(nodes, edges))


def laid_out(rows: Sequence[tuple[int, Sequence[Json]]]) -> list[Json]:
    """Each row is a height, and the panels that share its width."""

    def placed() -> Iterator[Json]:
        top = 0
        for height, panels in rows:
            width = _GRID_WIDTH // len(panels)
            for place, panel in enumerate(panels):
                yield {**panel, "gridPos": {"x": place * width, "y": top, "w": width, "h": height}}
            top += height

    return [{"id": number, **panel} for number, panel in enumerate(placed(), 1)]
