"""The pages in Chromium. Every visit also checks that nothing else is requested."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import combinations

import pytest

from rootward.model.status import SloStatus
from rootward.publish.pages import CONTENT_SECURITY_POLICY, report_page
from tests.publish.pages.reports import (
    MARKUP,
    awkward_reports,
    named_everywhere,
    resolved,
    shop_report,
    small_report,
)
from tests.support.browser import DESKTOP, PHONE, visit
from tests.support.statuses import still_index

pytestmark = [pytest.mark.process, pytest.mark.xdist_group("browser")]

LONG_MARKUP = (MARKUP * 50)[:4000]
OPEN_ALL = "document.querySelectorAll('details').forEach(d => d.open = true)"
LABELS = """chart => [...chart.querySelectorAll('text')]
    .map(t => ({text: t.textContent, ...t.getBoundingClientRect().toJSON()}))
    .filter(box => box.width && box.text != '//')"""
TEXT_COLOURS = """() => [...document.querySelectorAll('body *')]
    .filter(e => [...e.childNodes].some(n => n.nodeType == 3 && n.data.trim()))
    .map(e => {
        let under = e;
        while (getComputedStyle(under).backgroundColor.endsWith(', 0)')) under = under.parentNode;
        const style = getComputedStyle(e), ink = e.tagName == 'text' ? style.fill : style.color;
        return [ink, getComputedStyle(under).backgroundColor];
    })"""


def index_of(name):
    states = ("ok", "pending", "firing", "no_data")
    slos = [SloStatus(name, state, 0.03, {300: 1234.5, 3600: 2}, 1) for state in states]
    report = named_everywhere(name)
    return still_index(slos, [report.verdict, resolved(report).verdict], lambda v: f"/{v.id}")


PAGES = {
    "demo": lambda: report_page(shop_report(), "/"),
    "inconclusive": lambda: report_page(small_report(fault=0)),
    "resolved": lambda: report_page(resolved(named_everywhere("db"))),
    "markup": lambda: report_page(named_everywhere(LONG_MARKUP), f"/{LONG_MARKUP}"),
    "one word": lambda: report_page(named_everywhere("W" * 4000)),
    "index": lambda: index_of("checkout"),
    "index of markup": lambda: index_of(LONG_MARKUP),
}


def luminance(colour):
    channels = [int(part) / 255 for part in colour[4:-1].split(",")]
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


@pytest.mark.parametrize("name", PAGES)
def test_nothing_overflows(show, name):
    with show(PAGES[name]()) as page:
        page.evaluate(OPEN_ALL)
        for width in (320, PHONE, 768, DESKTOP):
            page.set_viewport_size({"width": width, "height": 740})
            assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_a_phones_first_screen_has_the_answer_and_its_evidence_without_script(show):
    with show(PAGES["demo"](), java_script_enabled=False) as page:
        assert page.get_by_role("heading", level=1).inner_text() == "Look at orders-db"
        for part in (page.locator(".cause figcaption").first, page.locator(".cause .chart").first):
            box = part.bounding_box()
            assert box["y"] + box["height"] < 740
        bystander = page.locator("details:has(.chart)").last
        assert not bystander.locator(".chart").is_visible()
        bystander.locator("summary").click()
        assert bystander.locator(".chart").is_visible()


@pytest.mark.parametrize("name", ["markup", "index of markup"])
def test_names_stay_text_even_without_the_policy(show, name):
    with show(PAGES[name](), bypass_csp=True) as page:
        assert page.locator("main script, head script, img").count() == 0
        assert page.title().endswith("Rootward")
        assert MARKUP[:50] in page.locator("main").inner_text()


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("name", ["demo", "resolved", "index"])
def test_text_has_the_contrast_that_wcag_aa_asks(show, name, scheme):
    with show(PAGES[name](), scheme=scheme) as page:
        ground = page.evaluate("getComputedStyle(document.body).backgroundColor")
        assert (luminance(ground) < 0.1) == (scheme == "dark")
        pairs = set(map(tuple, page.evaluate(TEXT_COLOURS)))
        assert len(pairs) > 4
        for pair in pairs:
            darker, lighter = sorted(map(luminance, pair))
            assert (lighter + 0.05) / (darker + 0.05) >= 4.5, pair


@pytest.mark.parametrize(("name", "report"), awkward_reports().items())
def test_a_charts_labels_are_legible_on_a_phone(show, name, report):
    with show(report_page(report)) as page:
        labels = page.get_by_role("img").evaluate(LABELS)
    assert len(labels) >= 6
    assert all(box["height"] >= 12 and 0 < box["left"] < box["right"] < PHONE for box in labels)
    for one, other in combinations(labels, 2):
        across = min(one["right"], other["right"]) - max(one["left"], other["left"])
        down = min(one["bottom"], other["bottom"]) - max(one["top"], other["top"])
        assert across <= 0 or down <= 0, (one["text"], other["text"])


@pytest.fixture
def served_report():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.send_header("Content-Security-Policy", CONTENT_SECURITY_POLICY)
            self.end_headers()
            self.wfile.write(PAGES["demo"]().encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def test_the_policy_in_the_header_lets_the_script_run(browser, served_report):
    with visit(browser, served_report) as page:
        page.locator(".chart").first.focus()
        assert "UTC" in page.locator(".readout").first.inner_text()
