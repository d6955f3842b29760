"""A report that is left open in a browser while its incident goes on."""

import pytest
from playwright.sync_api import expect

from rootward.publish.pages.report import REFRESH_SECONDS
from tests.support.agent import Agent
from tests.support.broker import topics
from tests.support.browser import chromium
from tests.support.processes import eventually
from tests.support.streams import LATENCY_SLO, T, slow_database

pytestmark = pytest.mark.process

RECORDS_IN_A_ROW = 7


def test_an_open_report_follows_its_incident_to_the_end(cluster, tmp_path):
    metrics, _, kafka = topics(cluster)
    records = slow_database(rows=260, faulty=range(160, 200))
    rows = [*zip(*[records] * RECORDS_IN_A_ROW, strict=True)]
    settings = {"slos": [LATENCY_SLO], "step": "15s", "lateness": "2s"}

    def incident():
        return next(iter(agent.get("/index.json").json()["incidents"]), {})

    def send(first, last, until):
        cluster.produce(metrics, [record for row in rows[first:last] for record in row])
        return eventually(lambda: until(incident()))

    def wait_for_the_refresh():
        with page.expect_navigation():
            page.clock.fast_forward(1000 * (REFRESH_SECONDS + 1))

    with Agent(tmp_path, settings, **kafka) as agent, chromium() as browser:
        report = send(0, 168, lambda verdict: verdict.get("report"))
        page = browser.new_page()
        page.clock.install()
        page.goto(f"{agent.url}/{report.lstrip('/')}")
        main = page.locator("main")
        expect(main).to_contain_text("db is held up by its disk")
        expect(main).to_contain_text("data up to 2026-01-01 00:4")

        send(168, 212, lambda verdict: verdict["recovered"] == T + 200 * 15)
        wait_for_the_refresh()
        expect(main).to_contain_text("00:50:00 UTC; the alert is yet to clear")
        expect(main).to_contain_text("data up to 2026-01-01 00:5")

        send(212, 260, lambda verdict: verdict["state"] == "resolved")
        wait_for_the_refresh()
        expect(main).to_contain_text("Resolved, and traced to db")
        expect(main).to_contain_text("Outage lasted 10 min")
        expect(page.locator("[data-refresh]")).to_have_count(0)
