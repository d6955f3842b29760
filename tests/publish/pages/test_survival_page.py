from itertools import combinations

import numpy as np
import pytest

from rootward.publish.pages.graph_layout import drawing_of
from rootward.publish.pages.survival import survival_page
from rootward.publish.text.survival import survival_text
from tests.support.browser import DESKTOP, PHONE, chromium, visit
from tests.support.lifetimes import disks, graph_of, lives

HOSTILE = '<img src=x onerror="alert(1)">\x1b[2J' + "w" * 200


@pytest.fixture(scope="module")
def graphs():
    table = disks(300)
    hostile = table.assign(make=table.make + HOSTILE).rename(columns={"heat": HOSTILE})
    return {
        "plain": graph_of(table),
        "hostile": graph_of(hostile),
        "undirected": graph_of(table.drop(columns="aisle")),
        "no cause": graph_of(table[["weight", "age", "failed"]]),
        "separated": graph_of(table.assign(leak=np.where(table.failed, "b", "a"))),
    }


def test_causes_are_above_their_effects_and_boxes_are_apart(graphs):
    for graph in filter(lambda graph: graph.edges, graphs.values()):
        boxes = {box.name: box for box in drawing_of(graph).boxes}
        assert all(boxes[e.source].y < boxes[e.target].y for e in graph.edges if e.directed)
        for a, b in combinations(boxes.values(), 2):
            assert a.y != b.y or abs(a.x - b.x) > (a.width + b.width) / 2


def test_undirected_edges_have_no_arrowhead(graphs):
    graph = graphs["undirected"]
    page, directed = survival_page(graph), sum(edge.directed for edge in graph.edges)
    assert page.count("marker-end") == directed < len(graph.edges)
    assert "direction not known" in page
    assert "heat — load" in survival_text(graph)


def test_a_crowded_graph_is_drawn_in_part():
    rng = np.random.default_rng(0)
    hidden = rng.normal(size=600)
    columns = {f"x{n}": hidden + rng.normal(size=600) for n in range(10)}
    pairs = list(combinations(columns, 2))
    graph = graph_of(lives(columns, columns["x9"], rng), required=pairs)
    drawing = drawing_of(graph)
    assert {"x9", "failure"} < {box.name for box in drawing.boxes}
    assert f"Only {len(drawing.wires)} of the 46 edges" in survival_page(graph)


def test_a_flag_reads_as_two_levels():
    table = disks(300)
    assert "    1 vs 0: " in survival_text(graph_of(table.assign(make=table.make == "bolt")))


def test_names_stay_text(graphs):
    assert "<img" not in survival_page(graphs["hostile"])
    assert "\x1b" not in survival_text(graphs["hostile"])


@pytest.mark.process
def test_pages_fit_a_phone_and_a_desktop(graphs, tmp_path):
    with chromium() as browser:
        for graph in graphs.values():
            (path := tmp_path / "page.html").write_text(survival_page(graph), encoding="utf-8")
            for width in (PHONE, DESKTOP):
                with visit(browser, path.as_uri(), width) as page:
                    assert page.evaluate("document.documentElement.scrollWidth") <= width
                    assert page.locator(".curves .chart").count() == max(1, len(graph.effects))
                    assert page.locator(".forest article").count() == len(graph.effects)
