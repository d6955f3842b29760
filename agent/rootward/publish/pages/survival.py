"""The page of a root cause graph: the graph, the effects and the survival curves."""

from collections.abc import Sequence

from rootward.publish.pages.forest_plot import ForestPlot
from rootward.publish.pages.graph_column import column_of
from rootward.publish.pages.graph_layout import BOX_HEIGHT, drawing_of
from rootward.publish.pages.rendering import render
from rootward.publish.pages.survival_chart import figure_of
from rootward.publish.text import survival_wording as say
from rootward.survival.result import RootCauseGraph
from rootward.survival.wording.headline import has_range, headline
from rootward.survival.wording.terms import title

_MOST_CHARTS = 8
# In pixels. A drawing may shrink by a fifth to fit.
_PHONE, _DESKTOP = 385, 1020


def survival_page(
    graph: RootCauseGraph,
    index_url: str | None = None,
    subject: str = "",
    warnings: Sequence[str] = (),
) -> str:
    """A page that needs nothing else. `index_url` adds a link back to the agent's index."""
    effects = say.ranked(graph)
    names = [effect.variable for effect in effects[:_MOST_CHARTS]]
    drawing = drawing_of(graph)
    drawings = {}
    if drawing and drawing.width <= _PHONE:
        drawings = {"any": drawing}
    elif drawing and drawing.width <= _DESKTOP:
        drawings = {"wide": drawing, "narrow": column_of(graph)}
    elif drawing:
        drawings = {"any": column_of(graph)}
    drawn = {box.name for box in drawing.boxes} if drawing else set()
    return render(
        "survival.html",
        graph=graph,
        index_url=index_url,
        subject=subject,
        lead=headline(graph),
        opening=[*say.opening(graph), *warnings],
        say=say,
        title_of=lambda name: title(graph, name),
        drawing=drawing,
        drawings=drawings,
        box_height=BOX_HEIGHT,
        undrawn=[name for name in graph.variables if name not in drawn],
        effects=effects,
        forest=ForestPlot(effects),
        has_ranges=any(has_range(row) for effect in effects for row in say.shown(effect)),
        figures=[figure_of(graph, name) for name in names] or [figure_of(graph, None)],
    )
