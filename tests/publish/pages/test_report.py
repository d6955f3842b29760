import html
import re

import pytest
from msgspec.structs import replace

from rootward.model.report import Report
from rootward.publish.pages import report_page
from rootward.publish.pages.causal_path import steps_from
from tests.publish.pages.reports import named_everywhere, resolved, shop_report, small_report
from tests.support.notifying import found, ranked


def words(report):
    body = report_page(report).partition("<body>")[2].partition("<script>")[0]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", body)).split())


def test_the_verdict_comes_first_with_figures_in_human_units():
    assert re.match(
        r"Rootward Firing checkout-latency Look at orders-db orders-db is held up by its disk .+? "
        r"Outcome checkout-latency The SLO is at most 300 ms. "
        r"request_seconds [\d.]+ ms → [\d.]+ ms",
        words(shop_report()),
    )


def test_pod_rollout_share_roles_and_skipped_series_are_shown():
    text = words(named_everywhere("db"))
    for expected in (
        "One pod stands out: db",
        "New db db (was db) at 2026-01-01 00:00:00 UTC",
        "Explains 90% of the change",
        "Also changed",
        "Only symptoms",
        "Bystanders",
        "2 series: db",
    ):
        assert expected in text


@pytest.mark.parametrize(
    ("status", "heading"),
    [("inconclusive", "Can't tell the cause"), ("insufficient_data", "Too little data to rank")],
)
def test_without_a_cause_no_service_is_singled_out(status, heading):
    report = small_report()
    ranking = tuple(replace(entry, role="suspect") for entry in report.verdict.ranking)
    verdict = replace(report.verdict, status=status, reason="It is a tie.", ranking=ranking)
    text = words(Report(verdict, report.chart_data))
    assert f"{heading} It is a tie." in text
    assert "None is shown to be the cause. db" in text
    assert not re.search("Look at|Likely cause|Path to", text)


def test_a_resolved_incident_says_so():
    text = words(resolved(small_report()))
    assert "Resolved, and traced to db" in text
    assert "Alert lasted 19 min" in text
    assert not re.search("Firing|Look at", text)
    assert "Resolved, with no cause found" in words(resolved(small_report(fault=0)))


def test_the_outcome_is_drawn_even_with_too_little_history():
    assert report_page(small_report(normal=4)).count('role="img"') == 1


def test_without_data_the_figures_remain():
    text = words(Report(small_report().verdict, None))
    assert re.search(r"disk_wait_seconds [\d.]+ ms → [\d.]+ ms", text)
    assert "no charts" in text
    assert "Download" not in text


@pytest.mark.parametrize(
    ("service", "path", "shown"),
    [
        ("db", (), ["db", "Links not known"]),
        ("web", (), ["web"]),
        ("db", ("db", "api", "web"), ["db", "api"]),
        ("db", ("db", *"abcdefghijklmn", "web"), ["db", *"abcdefghij", "3 more services", "n"]),
    ],
)
def test_the_path_claims_only_known_links(service, path, shown):
    verdict = small_report().verdict
    steps = steps_from(replace(verdict.ranking[0], service=service, path=path), verdict)
    assert [step.name for step in steps] == [*shown, "checkout"]


def test_each_step_shows_the_series_of_its_own_entry_when_two_share_a_name():
    traffic = ranked("api", series="requests", kind="traffic", path=("api", "web"))
    db, api = ranked("db", path=("db", "api", "web")), ranked("api", "symptom", "latency")
    verdict = found(ranking=(db, api, traffic))
    assert steps_from(db, verdict)[1].evidence.series == "latency"
    first = steps_from(traffic, found(ranking=(traffic, api)))[0]
    assert (first.name, first.evidence.series) == ("traffic into api", "requests")


def test_a_node_is_not_taken_for_the_outcomes_service_of_the_same_name():
    node = ranked("web", kind="node")
    steps = steps_from(node, found(ranking=(node,)))
    assert [step.name for step in steps] == ["node web", "Links not known", "checkout"]


def test_size_does_not_grow_with_names_or_services():
    report = named_everywhere("<" * 100_000)
    others = tuple(replace(report.verdict.ranking[1], score=n / 1000) for n in range(1000))
    page = report_page(
        Report(replace(report.verdict, ranking=report.verdict.ranking + others), None)
    )
    assert len(page) < 600_000
    assert "ranks 978 more services" in page


def test_control_characters_are_spelled_out():
    # No reader admits half a surrogate pair, so no download is made of one.
    page = report_page(replace(named_everywhere("a\u202eb\0c\ud800"), extract=None))
    page += report_page(named_everywhere("a\u202eb\0c"))
    assert rb"a\u202eb\x00c\ud800" in page.encode()
    assert not {"\u202e", "\0"} & set(page)


def test_a_link_to_the_index_is_kept_whole():
    url = f"/?a=1&token={'x' * 900}"
    assert f'href="{html.escape(url)}"' in report_page(small_report(), url)
    assert "All incidents" not in report_page(small_report())
