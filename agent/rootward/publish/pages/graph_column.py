"""Draws a root cause graph as one column, which fits a phone however many variables it has."""

from markupsafe import Markup

from rootward.publish.pages.graph_layout import BOX_HEIGHT, Box, Drawing, Wire, outline_of
from rootward.survival.result import Edge, RootCauseGraph

_WIDTH, _BOX_WIDTH, _ROW, _ARROWHEAD, _LONGEST_LABEL = 320, 216, 52, 7, 22


def column_of(graph: RootCauseGraph) -> Drawing:
    """Edges that pass other boxes go round them: on the right if directed, else on the left."""
    outline = outline_of(graph, _LONGEST_LABEL)
    # The story first, from the root down to the failure.
    order = sorted(outline.order, key=lambda name: name == graph.outcome)
    order.sort(key=lambda name: outline.styles[name] == "aside")
    rows = {name: at for at, name in enumerate(order)}
    longest = max(abs(rows[edge.source] - rows[edge.target]) for edge in outline.edges)
    boxes = [
        Box(name, outline.labels[name], outline.styles[name], _WIDTH / 2, at * _ROW, _BOX_WIDTH)
        for name, at in rows.items()
    ]
    wires = [
        Wire(_path(edge, rows, longest), edge.directed, outline.leads_to_outcome(edge))
        for edge in outline.edges
    ]
    return Drawing(_WIDTH, _ROW * (len(rows) - 1) + BOX_HEIGHT, boxes, wires)


def _path(edge: Edge, rows: dict[str, int], longest: int) -> Markup:
    start, end = rows[edge.source], rows[edge.target]
    head = _ARROWHEAD * edge.directed
    if end == start + 1:
        return Markup(f"M{_WIDTH // 2} {start * _ROW + BOX_HEIGHT}V{end * _ROW - head}")
    side = 1 if edge.directed else -1
    border = _WIDTH / 2 + side * _BOX_WIDTH / 2
    bend = border + side * (24 + 42 * abs(end - start) / longest)
    # Edges leave a box below its middle and arrive above it, so that two never read as one.
    top, bottom = start * _ROW + 0.7 * BOX_HEIGHT, end * _ROW + 0.35 * BOX_HEIGHT
    return Markup(
        f"M{border:.0f} {top:.0f}C{bend:.0f} {top:.0f} {bend:.0f} {bottom:.0f} "
        f"{border + head:.0f} {bottom:.0f}"
    )
