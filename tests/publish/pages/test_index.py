import html
import json
import math
import re
from dataclasses import replace

import numpy as np
import pytest

from rootward.model.status import (
    AgentStatus,
    GroupStatus,
    InputStatus,
    KafkaStatus,
    SloStatus,
    TopicStatus,
)
from rootward.publish.pages import index_json, index_page
from tests.publish.pages.reports import MARKUP, resolved, small_report
from tests.support.statuses import watching
from tests.support.streams import ERROR_SLO, LATENCY_SLO, T, record, replayed, slow_database

SLOS = [
    SloStatus("search", "ok", np.float64(0.0912), {}, 3),
    SloStatus("queue", "no_data", math.nan, {300: math.nan}, 0, unjudged="no_series"),
    SloStatus("checkout", "firing", 0.032, {3600: 15.1, 300: np.float64(32)}, 8),
]
VERDICTS = [small_report().verdict, resolved(small_report(fault=0, id="old")).verdict]
KAFKA = KafkaStatus(("kafka:9092",))
TOPIC = TopicStatus(name="metrics", format="prometheus-json", partitions=1, records=9, samples=9)
ROWS = 40
END = T + 15 * ROWS


def link(verdict):
    return f"/incidents/{verdict.id}"


def words(page):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", page.partition("<body>")[2])).split())


def shown(status, verdicts=(), now=END):
    return words(index_page(status, verdicts, link, now))


def facts(status, now=END):
    return json.loads(index_json(status, [], link, now))


def read(records, **settings):
    return replayed(records, **settings)[0].engine.status()


def live(seen, kafka=KAFKA, shards=1, **changes):
    seen = replace(seen, **{"connected": True, "topics": (TOPIC,)} | changes)
    return AgentStatus(seen, (), shards=shards, kafka=kafka)


def counter(name, per_row, **labels):
    return [record(name, 15 * row, per_row * row, service="web", **labels) for row in range(ROWS)]


def by_time(*series):
    return [raw for row in zip(*series, strict=True) for raw in row]


@pytest.fixture(scope="module")
def healthy():
    return read(slow_database(ROWS))


def test_open_incidents_and_troubled_slos_come_first():
    page = index_page(watching(SLOS), VERDICTS, link, END)
    assert re.search(
        "1 open incident. 1 of 3 SLOs can't be judged .* checkout: .*"
        "Firing checkout 3.2% bad now burn rate 32.0. over 5 min 15.1. over 1 h "
        "No data queue Can't be judged: its selectors match no series OK search 0.0912 now "
        "Recent incidents checkout: ",
        words(page),
    )
    assert re.findall(r'<a href="(.*?)"', page) == ["/incidents/checkout-1", "/incidents/old"]


def test_a_quiet_agent_says_so(healthy):
    index = facts(live(healthy))
    assert (index["headline"], index["problems"]) == ("No open incidents", [])


def test_an_slo_that_fires_is_an_incident_before_its_first_verdict():
    assert facts(watching(SLOS[2:]))["headline"] == "1 open incident"


def test_long_lists_are_cut_and_say_so():
    assert "And 800 more." in shown(watching(SLOS[:1] * 1000))
    many = read([record("up", 0, 1, service=f"s{n:03}") for n in range(100)])
    assert re.search(r"Workloads \(100\) s000 .* s039 and 60 more Nodes", shown(live(many)))


def test_the_json_has_whole_verdicts_and_null_for_no_data():
    index = json.loads(index_json(watching(SLOS), VERDICTS, link, END))
    assert [slo["value"] for slo in index["slos"]] == [0.0912, None, 0.032]
    assert index["slos"][2]["burn_rates"] == {"300": 32, "3600": 15.1}
    assert index["incidents"] == [{**v.to_dict(), "report": link(v)} for v in VERDICTS]


def test_the_json_has_the_facts_of_the_page(healthy):
    index = facts(live(healthy, dropped={"late": 2, "duplicate": 0}, lags={"metrics": 0}))
    [slo], [topic] = index["slos"], index["topics"]
    assert (slo["objective"]["above"], slo["measure"]["metric"]) == (0.3, "request_seconds")
    assert (index["time"], index["data_time"], slo["data_time"]) == (END, END - 15, END - 15)
    assert (index["kafka"]["brokers"], topic["name"], topic["lag"]) == (
        ["kafka:9092"],
        "metrics",
        0,
    )
    assert index["history"] == {"held": 600, "needed": 120, "baseline": 6 * 3600}
    assert index["dropped"] == {"late": 2}
    assert index["found"]["workloads"] == {"count": 4, "first": ["cache", "db", "search", "web"]}


BUCKETS = by_time(
    *(counter("wait_seconds_bucket", n, le=le) for le, n in (("0.25", 9990), ("+Inf", 10_000)))
)
REQUESTS = counter("requests_total", 1500, code="200")
MEMORY = [record("memory_bytes", 15 * row, 2**29, service="web") for row in range(ROWS)]


@pytest.mark.parametrize(
    ("records", "slo", "expected"),
    [
        (
            MEMORY,
            {"series": "memory_bytes", "above": 2**30, "below": 1024},
            "512 MiB now fires above 1 GiB or below 1 KiB",
        ),
        (REQUESTS, {"series": "requests_total", "below": 20}, "100/s now fires below 20/s"),
        (MEMORY, {"series": "memory_bytes"}, "512 MiB now judged against its own past"),
        (
            BUCKETS,
            {"series": "wait_seconds", "quantile": 0.5, "above": 2},
            "125 ms now fires above 2 s",
        ),
        (
            BUCKETS,
            {"series": "wait_seconds", "under": 0.25, "objective": 99.5},
            "0.1% slow now objective 99.5% within 250 ms",
        ),
        (REQUESTS, {**ERROR_SLO, "objective": 99.999}, "0% bad now objective 99.999% good"),
    ],
)
def test_values_have_units_and_limits(records, slo, expected):
    assert f"OK it {expected}" in shown(live(read(records, slos=[{**slo, "name": "it"}])))


def test_a_mistyped_error_selector_is_told_although_the_slo_is_judged():
    slo = {**ERROR_SLO, "bad": 'request_total{code="500"}'}
    assert (
        'Counts no errors, since nothing fits request_total{code="500"} so far: '
        "did you mean 'requests_total'?"
    ) in shown(live(read(REQUESTS, slos=[slo])))


def test_a_mistyped_total_is_not_taken_for_series_that_have_stopped():
    slo = {**ERROR_SLO, "bad": "requests_total", "total": "request_total"}
    [problem] = facts(live(read(REQUESTS, slos=[slo])))["problems"]
    assert problem["detail"] == "Nothing fits request_total: did you mean 'requests_total'?"


def test_an_error_counter_that_never_appeared_is_not_blamed_for_a_silence():
    others = [record("up", 15 * row, 1, service="db") for row in range(ROWS, 3 * ROWS)]
    seen = read([*REQUESTS, *others], slos=[ERROR_SLO])
    assert facts(live(seen), now=seen.row_time)["headline"] == "The SLO can't be judged"


@pytest.mark.parametrize(
    ("changes", "headline"),
    [
        ({"connected": False}, "Connecting to Kafka at kafka:9092"),
        ({"unreadable": {"metrics": "partition 0 has no leader"}}, "Can't read the topic metrics"),
        ({"topics": (replace(TOPIC, samples=0),)}, "No usable sample in the topic metrics"),
        ({"topics": (), "kafka": replace(KAFKA, topic_pattern="m.*")}, "No topic matches m.*"),
        ({"lags": {"metrics": 5}, "row_time": END - 7200}, "Reading 2 h behind"),
    ],
)
def test_the_headline_names_what_is_wrong(healthy, changes, headline):
    assert facts(live(healthy, **changes))["headline"] == headline


@pytest.mark.parametrize(
    ("error", "headline"), [(None, "Joining the group rca"), ("denied", "Can't join the group rca")]
)
def test_a_replica_that_cannot_take_over_is_no_standby_and_blames_no_broker(error, headline):
    group = GroupStatus("rca", routed=False, connected=True, settled=True, error=error)
    status = live(InputStatus.joined([]), replace(KAFKA, group=group), shards=0, connected=False)
    assert facts(status)["headline"] == headline


def routed(*parts):
    kafka = replace(KAFKA, group=GroupStatus("rca", routed=True, connected=True, settled=True))
    topic = replace(TOPIC, format="routed")
    parts = [replace(part, topics=(replace(topic, samples=part.samples),)) for part in parts]
    seen = InputStatus.joined([replace(part, connected=True, records=9) for part in parts])
    return AgentStatus(seen, (), shards=len(parts), kafka=kafka)


def test_routed_partitions_with_no_scope_do_not_make_a_replica_blind():
    shop = read(slow_database(ROWS, ns="shop"), scope_label="ns")
    other = read([record("up", 0, 1, service="dns", ns="system")], scope_label="ns")
    empty = read([], scope_label="ns")
    index = facts(routed(other, shop, empty))
    assert (index["headline"], index["unmatched"]) == ("No open incidents", [])
    assert (index["topics"][0]["partitions"], index["found"]["workloads"]["count"]) == (3, 5)
    assert facts(routed(empty, other))["headline"] == "The SLO latency matches no series"
    assert "Either no scope falls into this replica's partitions" in shown(routed(empty, empty))


def test_a_replay_is_not_taken_for_a_dead_broker_nor_its_values_for_todays(healthy):
    text = shown(AgentStatus(healthy, ()), now=END + 3 * 86400)
    assert re.search("^Rootward No open incidents .* Was OK .* 3 d ago .* A replay", text)


def test_names_from_the_input_stay_text():
    slo = {**LATENCY_SLO, "name": MARKUP[:200]}
    seen = read([record("request_seconds", 0, 1, service=MARKUP, node=MARKUP)], slos=[slo])
    topic = replace(TOPIC, name=MARKUP, hint=MARKUP)
    for changes in ({"unreadable": {MARKUP: MARKUP}}, {"connected": False, "kafka_error": MARKUP}):
        page = index_page(live(seen, topics=(topic,), **changes), [], link, END)
        assert "&lt;" in page
        assert not re.search("<(img|script)", page)
