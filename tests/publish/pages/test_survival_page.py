import re
from itertools import combinations

import numpy as np
import pytest

from rootward import root_cause_graph
from rootward.publish.pages.finding import lifetimes_page
from rootward.publish.pages.graph_layout import drawing_of
from rootward.publish.pages.survival import survival_page
from rootward.publish.text.finding import lifetimes_text
from rootward.publish.text.survival import survival_text
from tests.support.browser import DESKTOP, PHONE, chromium, visit
from tests.support.fleets import LIFETIMES, leaky_image, stream
from tests.support.lifetimes import disks, entangled, graph_of, lives, makes
from tests.support.streams import replayed

pytestmark = pytest.mark.xdist_group("survival-page")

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
        "wide": graph_of(sensors(7)),
        "fairly wide": graph_of(sensors(3)),
        "days": root_cause_graph(
            table.assign(days=1000 * table.age).drop(columns="age"), "days", "failed", unit="disk"
        ),
    }


def sensors(count):
    rng = np.random.default_rng(0)
    columns = {f"temperature_of_the_sensor_{n}_celsius": rng.normal(size=600) for n in range(count)}
    return lives(columns, 0.5 * sum(columns.values()), rng)


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    path = tmp_path_factory.mktemp("survival") / "page.html"
    with chromium() as browser:

        def open_page(html, width=PHONE):
            path.write_text(html, encoding="utf-8")
            return visit(browser, path.as_uri(), width)

        yield open_page


def boxes(page, selector):
    """Of the elements that are shown."""
    found = page.locator(selector).evaluate_all("all => all.map(e => e.getBoundingClientRect())")
    return [box for box in found if box["width"] or box["height"]]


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
@pytest.mark.parametrize("width", [PHONE, DESKTOP])
def test_pages_fit_with_every_box_of_the_graph_in_view(graphs, opened, width):
    for graph in graphs.values():
        with opened(survival_page(graph), width) as page:
            assert page.evaluate("document.documentElement.scrollWidth") <= width
            assert page.locator(".curves .chart").count() == max(1, len(graph.effects))
            assert page.locator(".forest article").count() == len(graph.effects)
            assert len(boxes(page, ".causal-graph .root rect")) == len(graph.root_causes)
            for box in boxes(page, ".causal-graph rect"):
                assert 0 <= box["left"] < box["right"] <= width
                assert box["height"] > 24
            labels = page.locator(".causal-graph text:visible").all_text_contents()
            assert len(set(labels)) == len(labels)
            for a, b in combinations(boxes(page, ".curves text.x"), 2):
                assert a["top"] != b["top"] or a["right"] < b["left"]


@pytest.mark.process
def test_pods_are_spoken_of_in_their_own_words_and_units(opened):
    [finding] = replayed(stream(leaky_image()), lifetimes=LIFETIMES)[0].findings()
    with opened(lifetimes_page(finding)) as page:
        headline = page.inner_text("h1")
        assert re.fullmatch(
            r"Pods on image v2 restart [\d.]+ times as often as on image v1, "
            r"because their memory_bytes is higher",
            headline,
        )
        assert finding.reason == f"{headline}."
        assert lifetimes_text(finding).count(headline) == 1
        assert boxes(page, "h1")[0]["bottom"] < page.viewport_size["height"]
        above = " ".join(page.locator("section:not(.remarks)").all_inner_texts())
        assert not re.search("hazard|mediator|covariate|unit", above, re.IGNORECASE)
        assert "hazard ratio" in page.inner_text(".remarks")
        assert re.search(r"by age [\d.]+ min\.", above)
        assert re.search(r"over \d+ B: \d+ pods", above)


@pytest.mark.process
def test_every_ratio_is_above_one_and_seven_units_stretch_no_axis(opened):
    graph = graph_of(makes({"acme": -2, "bolt": -3, "crux": -2.5, "proto": 4}, [700] * 3 + [7]))
    with opened(survival_page(graph)) as page:
        assert page.inner_text("h1").startswith("Units whose make is acme fail ")
        *common, rare = page.locator(".comparison p").all_inner_texts()
        assert [row.partition(":")[0] for row in common] == ["acme vs bolt", "crux vs bolt"]
        assert "only 7 units" in rare
        one = boxes(page, ".comparison .none")[0]["left"]
        dots = [dot["left"] - one for dot in boxes(page, ".comparison .total circle")]
        assert min(dots) > 0
        assert max(dots) > PHONE / 3
        assert page.locator(".comparison .rare text").count() == 1
        [plot], [acme] = boxes(page, ".curves .plot .axis"), boxes(page, ".curves path.worse")
        assert plot["top"] - acme["bottom"] < acme["height"] / 4


@pytest.mark.process
@pytest.mark.parametrize("tail", ["survivors", "failures", "before"])
def test_curves_cover_the_ages_at_which_failures_happen(opened, tail):
    table = disks(300)
    ages = {
        "survivors": table.age.where(table.failed == 1, 10_000),
        "failures": table.age**5,
        "before": table.age + 1000,
    }
    with opened(survival_page(graph_of(table.assign(age=ages[tail])))) as page:
        paths = page.locator(".curves .plot path").evaluate_all(
            "all => all.map(path => path.getAttribute('d'))"
        )
        assert len(paths) > 5
        for path in paths:
            across, down = np.array(re.findall(r"[ML](-?\d+) (-?\d+)", path), float).T
            fall = (down - down[0]) / (down[-1] - down[0])
            assert across[np.argmax(fall > 0.9)] - across[np.argmax(fall > 0.1)] > 150


@pytest.mark.process
def test_an_unknown_direction_gives_a_range_and_a_known_one_a_figure(opened):
    with opened(survival_page(graph_of(entangled()))) as page:
        assert re.search(r"batch is old fail [\d.]+ to [\d.]+ times", page.inner_text("h1"))
        assert re.search(r"rack is top fail [\d.]+ to [\d.]+ times", page.inner_text(".verdict"))
        assert [bar["width"] > 20 for bar in boxes(page, ".comparison .range")] == [True] * 2
    with opened(survival_page(graph_of(entangled(), required=[("batch", "rack")]))) as page:
        assert re.search(r"batch is old fail [\d.]+ times", page.inner_text("h1"))
        assert page.locator(".forest .range").count() == 0
