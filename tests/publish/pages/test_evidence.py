"""What on-call reads and touches in a report, in Chromium."""

import re

import numpy as np
import pytest
from msgspec.structs import replace

from rootward.baseline.window import Window
from rootward.model.objective import Objective
from rootward.model.series import Series
from rootward.publish.pages import report_page
from tests.publish.pages.figures import number
from tests.publish.pages.reports import START, report_of, shaped, small_report
from tests.publish.pages.scenarios import ended, firing
from tests.support.browser import DESKTOP, PHONE

pytestmark = [pytest.mark.process, pytest.mark.xdist_group("browser")]

STEPS = shaped([0.1] * 10 + [0.25, 0.512345, 0.75], 10)
MIDDLE = "2026-01-01 00:02:45 UTC: 512.345 ms"


def with_fields(report, **fields):
    return replace(report, verdict=replace(report.verdict, **fields))


def text_of(page, selector="main"):
    return " ".join(page.locator(selector).first.inner_text().split())


def table_report(values, start_row, names):
    series = [Series(name, *name.split("/", 1)) for name in names]
    times = START + 15.0 * np.arange(values.shape[1])
    return report_of(Window.of(times, series, values), names[0], times[start_row])


def noise(count, rows=300):
    return np.random.default_rng(0).normal(1, 0.01, (count, rows))


def above_the_middle_point(page):
    plot = page.locator(".plot").bounding_box()
    across = page.locator("path.dots").get_attribute("d").split("M")[2].split()[0]
    return plot["x"] + plot["width"] * int(across) / 1000, plot["y"] + 20


def test_hovering_gives_the_exact_time_and_value(show):
    with show(report_page(STEPS), width=DESKTOP) as page:
        page.mouse.move(*above_the_middle_point(page))
        assert text_of(page, ".readout") == MIDDLE
        assert page.locator(".cursor circle").is_visible()
        page.mouse.move(0, 0)
        assert text_of(page, ".readout") == ""


def test_a_tap_gives_them_and_they_stay(show):
    with show(report_page(STEPS), has_touch=True) as page:
        page.touchscreen.tap(*above_the_middle_point(page))
        assert text_of(page, ".readout") == MIDDLE
        box = page.locator(".readout").bounding_box()
        assert 0 < box["x"] < box["x"] + box["width"] < PHONE


def test_the_keyboard_gives_them(show):
    with show(report_page(STEPS)) as page:
        for key, value in ("Tab", "750 ms"), ("ArrowLeft", MIDDLE), ("Home", "00:00 UTC: 100 ms"):
            page.keyboard.press(key)
            assert text_of(page, ".readout").endswith(value)


@pytest.mark.parametrize("width", [PHONE, DESKTOP])
def test_charts_share_one_time_axis(show, width):
    with show(report_page(firing("zone-network")), width=width) as page:
        plots = [plot.bounding_box() for plot in page.locator(".plot:visible").all()]
        assert len(plots) > 3
        assert len({(round(plot["x"]), round(plot["width"])) for plot in plots}) == 1
        axes = page.locator(".plot").evaluate_all(
            "all => all.map(p => [...p.querySelectorAll('.x')].map(t => t.outerHTML).join())"
        )
        assert len(set(axes)) == 1
        page.locator(".outcome .chart").focus()
        times = {text[:19] for text in page.locator(".readout:visible").all_inner_texts()}
        assert times == {"2026-01-01 14:01:30"}
        assert page.locator(".readout:visible").count() > 3


def test_an_early_cause_has_its_own_onset_and_a_band_without_its_fault(show):
    values, rows = noise(2), np.arange(300)
    values += [rows >= 280, 5 * (rows >= 240)]
    with show(report_page(table_report(values, 280, ["web/latency", "db/disk_wait"]))) as page:
        outcome, cause = (mark.bounding_box()["x"] for mark in page.locator(".mark line").all())
        assert cause < outcome - 50
        assert "began 10 min before the outcome" in text_of(page, ".cause figcaption")
        label = page.locator(".cause .chart").get_attribute("aria-label")
        assert float(re.search(r"range is \S+ to ([\d.]+)\.", label)[1]) < 1.1


def test_the_band_leaves_out_bad_rows_before_a_start_that_was_given_late(show):
    values = noise(2) + (np.arange(300) >= 250)
    with show(report_page(table_report(values, 290, ["web/latency", "db/disk_wait"]))) as page:
        labels = [chart.get_attribute("aria-label") for chart in page.locator(".chart").all()]
    highs = [float(re.search(r"range is \S+ to ([\d.]+)\.", label)[1]) for label in labels]
    assert len(highs) == 2
    assert max(highs) < 1.1


def test_a_threshold_is_stated_and_drawn_where_it_lies(show):
    with show(report_page(with_fields(STEPS, objective=Objective(above=0.25)))) as page:
        assert "The SLO is at most 250 ms." in text_of(page)
        first_bad = page.locator("path.dots").get_attribute("d").split("M")[1].split()[1]
        drawn = page.locator("line.limit").get_attribute("y1")
        assert number(drawn) == pytest.approx(int(first_bad.removesuffix("h0")) / 1000, abs=0.002)


def test_an_objective_and_its_burn_are_stated_with_all_their_nines(show):
    report = shaped([0] * 10 + [0.02] * 3, 10, metric="error_ratio")
    with show(report_page(with_fields(report, objective=Objective(percent=99.99)))) as page:
        text = text_of(page)
    assert "99.99% of requests succeed; the error budget is burning at 200 times" in text
    assert "error budget, 0.01%" in text


def test_an_availability_just_short_of_whole_is_not_rounded_up(show):
    values = np.where(np.arange(300) >= 280, [[0.6], [9]], [[0.9999], [1]])
    with show(report_page(table_report(values, 280, ["web/success_ratio", "db/disk"]))) as page:
        assert "99.99% → 60%" in text_of(page)


@pytest.mark.parametrize(
    ("scenario", "steps"),
    [
        ("zone-network", ["zone-c", "cache", "cart", "checkout-latency"]),
        ("traffic-surge", ["traffic into web", "catalog", "checkout-latency"]),
    ],
)
def test_each_step_of_the_path_has_evidence_and_leads_to_its_chart(show, scenario, steps):
    with show(report_page(firing(scenario))) as page:
        assert page.locator(".path li b").all_inner_texts() == steps
        for step in page.locator(".path li").all():
            assert "→" in step.inner_text()
            step.get_by_role("link").click()
            target = page.locator("figure:target")
            assert target.get_attribute("data-series") == step.get_attribute("data-series")
            assert 0 < target.locator(".chart").bounding_box()["y"] < 740


@pytest.mark.parametrize(("scenario", "more"), [("node-network", 0), ("zone-network", 1)])
def test_a_place_is_shown_beside_its_healthy_siblings(show, scenario, more):
    with show(report_page(firing(scenario))) as page:
        figure = page.locator(".cause figure").first
        assert figure.locator("path.alike:not(.thin)").count() == more
        assert figure.locator("path.sibling:not(.thin)").count() == 4
        text = figure.inner_text()
    own, others = re.search(r"→ (\S+)/s.*at worst (\S+)/s, on node-", text, re.S).groups()
    assert float(own) > 50 * float(others)


def test_a_resolved_report_shows_the_recovery_and_both_lengths(show):
    report, truth = ended("oom-kill")
    with show(report_page(report)) as page:
        text = text_of(page)
        assert page.locator(".outcome .mark text").all_text_contents()[-1] == "recovered"
        page.locator(".outcome .chart").focus()
        assert text_of(page, ".outcome .readout").endswith("UTC: 0%")
    assert re.search(r"cart was being OOM-killed \(2 pods, from 14:0\d UTC\)", text)
    outage, alert = (60 * int(found) for found in re.findall(r"lasted (\d+) min", text))
    assert outage == pytest.approx(truth.end - truth.start, abs=120)
    assert alert > 2 * outage
    assert "Next:" not in text


def test_a_named_cause_has_a_sentence_and_a_next_step_and_is_not_denied(show):
    report = with_fields(firing("bad-canary"), explained=1.0)
    with show(report_page(report)) as page:
        assert re.search(
            r"Look at payment payment is failing requests on its new version, payment:1.27.0 "
            r"\(since 14:01 UTC\). Next: Roll it back.* Confidence very high",
            text_of(page, ".verdict"),
        )
        assert not re.search("account for|together|generation", text_of(page))


@pytest.mark.parametrize(
    ("shifts", "settled_by"),
    [([1, 1, 1], "A call graph"), ([0, 3, 3], "A larger or longer change")],
)
def test_cant_tell_says_what_would_settle_it(show, shifts, settled_by):
    values = noise(3) + np.outer(shifts, np.arange(300) >= 280)
    values[2] = values[1]
    report = table_report(values, 280, ["web/latency", "a/latency", "b/latency"])
    with show(report_page(report)) as page:
        text = text_of(page)
        assert page.locator("details.service").count() > 0
    assert "Can't tell the cause" in text
    assert f"Next: {settled_by} would settle it" in text
    assert "nothing to explain" not in text


@pytest.mark.parametrize("length", [60, 1000])
def test_long_names_that_differ_in_the_middle_look_different(show, length):
    names = [f"{'a' * length}-{middle}-{'z' * length}/latency" for middle in ("east", "west")]
    values = noise(2)[[0, 1, 1]] + (np.arange(300) >= 280)
    with show(report_page(table_report(values, 280, ["web/latency", *names]))) as page:
        shown = page.locator(".service .name").all_inner_texts()
    assert len({name for name in shown if name.startswith("aaa")}) == 2


@pytest.mark.parametrize("name", ["سفارش\u200cها", "注文\u3000サービス", "👩\u200d💻"])  # noqa: RUF001
def test_names_in_any_script_are_shown_as_written(show, name):
    with show(report_page(small_report(cause=name))) as page:
        assert page.locator("h1 strong").text_content() == name
        assert "\\u" not in text_of(page, ".verdict")
