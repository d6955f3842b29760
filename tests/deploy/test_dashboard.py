"""The dashboard's queries, against a real Prometheus."""

import json
import re
import time
from contextlib import contextmanager
from dataclasses import replace as changed

import pytest
from msgspec.structs import replace
from prometheus_client import CollectorRegistry, start_http_server

from deploy.monitoring.files import DASHBOARD_FILE, ROOT, RULES_FILE
from rootward.publish.metrics import Exported, StatusCollector
from rootward.simulate.cluster import shop
from tests.support.agent import Agent
from tests.support.cluster import small_shop
from tests.support.processes import eventually
from tests.support.prometheus import Prometheus
from tests.support.statuses import AWKWARD_NAMES, full_status, of_every_kind, ranked, verdict

pytestmark = pytest.mark.process

DASHBOARD = json.loads(DASHBOARD_FILE.read_text())
PANELS = {panel["title"]: panel for panel in DASHBOARD["panels"]}
# What Prometheus Operator puts on a target.
TARGET_LABELS = {"service": "rca", "namespace": "monitoring", "pod": "rca-0"}
JOBS = {"honouring": True, "overriding": False}


def scraping(folder, port):
    targets = [{"targets": [f"127.0.0.1:{port}"], "labels": TARGET_LABELS}]
    jobs = [
        {"job_name": job, "honor_labels": honours, "static_configs": targets}
        for job, honours in JOBS.items()
    ]
    every = {"scrape_interval": "1s", "evaluation_interval": "1s"}
    config = {"global": every, "scrape_configs": jobs, "rule_files": [str(RULES_FILE)]}
    return Prometheus(folder, config)


def filled(query, job, scope=".*"):
    values = {"job": job, "scope": scope, "slo": ".*", "__rate_interval": "1m"}
    return re.sub(r"\$([a-z_]+)", lambda found: values[found[1]], query)


def results(prometheus, title, job, **variables):
    """For each of the panel's queries, its series."""
    now = time.time()
    return [
        prometheus.query(query) if instant else prometheus.query_range(query, now - 30, now, 1)
        for target in PANELS[title]["targets"]
        for query, instant in [(filled(target["expr"], job, **variables), target.get("instant"))]
    ]


def labels(series):
    return [one["metric"] for one in series]


def drawn_graph(prometheus, job, **variables):
    """Nodes and edges, which must be as Grafana's Node Graph requires."""
    nodes, edges = map(labels, results(prometheus, "Cause graph", job, **variables))
    ids = {node["id"] for node in nodes}
    assert len(ids) == len(nodes)
    assert len({edge["id"] for edge in edges}) == len(edges)
    assert not any("source" in node for node in nodes)
    assert {edge[end] for edge in edges for end in ("source", "target")} <= ids
    return nodes, edges


def shown_states(prometheus, title, job):
    """The last text in each row of a timeline."""
    texts = PANELS[title]["fieldConfig"]["defaults"]["mappings"][0]["options"]
    (series,) = results(prometheus, title, job)
    return {one["metric"].get("slo"): texts[one["values"][-1][1]]["text"] for one in series}


def test_every_query_has_data_during_a_demo_incident(cluster, tmp_path):
    metrics, records = cluster.topic(), small_shop("slow-disk", seed=1)
    cluster.produce(metrics, [b"{cut", *records[: len(records) * 2 // 3]])
    (tmp_path / "calls.csv").write_text(
        "\n".join(map(",".join, [("caller", "callee"), *shop.LAYOUT.calls]))
    )
    kafka = {"brokers": [cluster.address], "topics": [metrics], "verdict_topic": cluster.topic(1)}
    with (
        Agent(tmp_path, {**shop.CONFIG, "graph": "calls.csv"}, **kafka) as agent,
        scraping(tmp_path, agent.port) as prometheus,
    ):
        settled = "count_over_time(rootward_cause_score{rank='1'}[1m]) > 3"
        eventually(lambda: len(prometheus.query(settled)) >= len(JOBS), 120)
        for job in JOBS:
            for title in PANELS:
                found = results(prometheus, title, job)
                for target, series in zip(PANELS[title]["targets"], found, strict=True):
                    assert series, target["expr"]
                    named = set(re.findall(r"{{(\w+)}}", target.get("legendFormat", "")))
                    assert named - {"scope"} <= series[0]["metric"].keys()

            (table,) = results(prometheus, "Ranked causes", job)
            first = min(labels(table), key=lambda row: row["rank"])
            assert (first["service"], first["status"]) == ("orders-db", "found")
            nodes, _ = drawn_graph(prometheus, job)
            assert {"orders-db", "checkout", "web"} <= {node["title"] for node in nodes}
            states = shown_states(prometheus, "SLO state", job)
            assert states == {"checkout-errors": "ok", "checkout-latency": "firing"}
            assert shown_states(prometheus, "Incidents", job) == {"checkout-latency": "found"}
            assert shown_states(prometheus, "Replicas", job) == {None: "analysing"}

        for variable in DASHBOARD["templating"]["list"][1:]:
            selector, label = re.fullmatch(
                r"label_values\((.*), (\w+)\)", variable["query"]
            ).groups()
            series = prometheus.query(filled(selector, "honouring"))
            assert label in {"scope", *series[0]["metric"]}
        (group,) = prometheus.api("rules")["groups"]
        assert {rule["health"] for rule in group["rules"]} == {"ok"}


@contextmanager
def exporting(status):
    registry = CollectorRegistry()
    registry.register(StatusCollector(lambda: status))
    server, _ = start_http_server(0, "127.0.0.1", registry)
    with server:
        yield server.server_port
        server.shutdown()


def test_scopes_shares_and_awkward_names_reach_the_table_and_the_graph(tmp_path):
    (unsure,) = ranked("db")
    status = full_status(
        verdict(ranked(*AWKWARD_NAMES), scope="eu"),
        verdict([replace(unsure, share=None, path=())], scope="us", status="inconclusive"),
    )
    with exporting(status) as port, scraping(tmp_path, port) as prometheus:
        eventually(lambda: len(prometheus.query("rootward_shards == 1")) == len(JOBS))
        for job in JOBS:
            (table,) = results(prometheus, "Ranked causes", job)
            rows = sorted(labels(table), key=lambda row: (row["scope"], row["rank"]))
            assert [row.get("share") for row in rows] == ["80", "40", "20", "10", None]
            assert (rows[0]["service"], rows[-1]["status"]) == (AWKWARD_NAMES[0], "inconclusive")

            assert list(map(len, drawn_graph(prometheus, job))) == [6, 4]
            assert list(map(len, drawn_graph(prometheus, job, scope="us"))) == [1, 0]
            (named,) = results(prometheus, "Service to look at", job)
            assert [row["scope"] for row in labels(named)] == ["eu"]


def test_kinds_findings_slices_and_the_confidence_are_shown_though_entries_share_a_name(tmp_path):
    status = full_status(verdict(of_every_kind(), confidence=0.93))
    with exporting(status) as port, scraping(tmp_path, port) as prometheus:
        settled = "count_over_time(rootward_shards[1m]) > 1"
        eventually(lambda: len(prometheus.query(settled)) == len(JOBS))
        for job in JOBS:
            (table,) = results(prometheus, "Ranked causes", job)
            rows = sorted(labels(table), key=lambda row: row["rank"])
            shown = ("kind", "service", "finding", "slice", "share")
            assert [tuple(map(row.get, shown)) for row in rows] == [
                ("node", "n1", "network", None, "80"),
                ("traffic", "web", "traffic_surge", '{tenant="acme"}', "40"),
                ("service", "web", "at_or_behind", None, None),
                ("dependency", "postgres", "at_or_behind", None, "10"),
                ("zone", "eu-1a", "at_or_behind", None, None),
            ]
            nodes, _ = drawn_graph(prometheus, job)
            kinds = {node["title"]: node.get("secondarystat") for node in nodes}
            assert (kinds["n1"], kinds["web"], kinds["cart"]) == ("node", "traffic", None)
            ((first,),) = map(labels, results(prometheus, "Service to look at", job))
            assert (first["kind"], first["service"], first["finding"]) == ("node", "n1", "network")
            ((confidence,),) = results(prometheus, "Confidence", job)
            assert confidence["values"][-1][1] == "0.93"
        [example] = re.findall(r"```promql\n(.*?)```", (ROOT / "docs/metrics.md").read_text(), re.S)
        assert [row["finding"] for row in labels(prometheus.query(example))] == ["network"] * 2


def test_the_causes_that_an_earlier_release_exported_are_still_shown(tmp_path):
    status = full_status(verdict(ranked("db", "cart")))
    with exporting(status) as port, scraping(tmp_path, port) as prometheus:
        eventually(lambda: len(prometheus.query("rootward_shards == 1")) == len(JOBS))
        for title, count in {"Ranked causes": 2, "Cause graph": 3, "Service to look at": 1}.items():
            query = filled(PANELS[title]["targets"][0]["expr"], "honouring")
            assert (
                len(prometheus.query(query.replace(str(Exported.CAUSE_INFO), "absent_metric")))
                == count
            )


@pytest.mark.parametrize(("connected", "shown"), [(True, "standing by"), (False, "no Kafka")])
def test_a_replica_without_a_shard_never_shows_as_analysing(connected, shown, tmp_path):
    status = full_status()
    status = changed(status, shards=0, input=changed(status.input, connected=connected))
    with exporting(status) as port, scraping(tmp_path, port) as prometheus:
        states = eventually(lambda: shown_states(prometheus, "Replicas", "honouring"))
    assert states == {None: shown}
