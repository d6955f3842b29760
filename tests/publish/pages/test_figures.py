"""Every number that a report states is borne out by what it charts."""

import numpy as np
import pytest
from msgspec.structs import replace

from rootward.publish.pages import report_page
from tests.publish.pages.figures import PARTS, Audit, number
from tests.publish.pages.reports import small_report
from tests.publish.pages.scenarios import ended, firing

pytestmark = [pytest.mark.process, pytest.mark.xdist_group("browser")]

REPORTS = {
    "zone": lambda: firing("zone-network"),
    "node": lambda: firing("node-network"),
    "rollout": lambda: firing("bad-canary"),
    "surge": lambda: firing("traffic-surge"),
    "resolved": lambda: ended("oom-kill")[0],
    "a table": small_report,
    "can't tell": lambda: small_report(fault=0),
}
READINGS = "charts => charts.map(c => ({...c.dataset, ...c.closest('figure').dataset}))"


@pytest.mark.parametrize("name", REPORTS)
def test_every_number_in_the_text_agrees_with_the_charted_rows(show, name):
    audit = Audit(report := REPORTS[name]())
    with show(report_page(report)) as page:
        audit.run(page.evaluate(PARTS))
        charts = page.locator(".chart").evaluate_all(READINGS)
    assert audit.checked >= 5
    assert charts
    for chart in charts:
        rows = np.nan_to_num(audit.rows(audit.cited[chart["series"]]))
        by_time = dict(zip(audit.times, rows, strict=True))
        for reading in chart["readings"].split("|"):
            *_, seconds, text = reading.split(";")
            wanted = by_time[float(chart["start"]) + float(seconds)]
            assert number(text) == pytest.approx(wanted, rel=1e-5, abs=1e-12)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda v: replace(v, outcome=replace(v.outcome, after=3 * v.outcome.after)),
        lambda v: replace(v, outcome=replace(v.outcome, before=0.01)),
        lambda v: replace(v, recovered=v.recovered + 300),
        lambda v: replace(v, ranking=(replace(v.ranking[0], pods=5), *v.ranking[1:])),
        lambda v: replace(v, status="inconclusive", reason="There were 7 restarts."),
    ],
)
def test_a_wrong_or_unexplained_number_is_caught(show, spoil):
    report = ended("oom-kill")[0]
    report = replace(report, verdict=spoil(report.verdict))
    with show(report_page(report)) as page, pytest.raises(AssertionError):
        Audit(report).run(page.evaluate(PARTS))
