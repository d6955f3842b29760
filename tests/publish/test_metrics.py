import math
import subprocess

import pytest
from msgspec.structs import replace
from prometheus_client import CollectorRegistry, generate_latest
from prometheus_client.parser import text_string_to_metric_families

from rootward.model.status import AgentStatus
from rootward.publish.metrics import LONGEST_LABEL, Exported, StatusCollector
from tests.support.processes import program
from tests.support.statuses import AWKWARD_NAMES, full_status, of_every_kind, ranked, verdict
from tests.support.streams import record, replayed

OF_AN_INCIDENT = {
    str(metric)
    for metric in Exported
    if metric.name.startswith(("CAUSE", "GRAPH", "VERDICT", "CONFIDENCE", "ONSET"))
}


def page(status):
    registry = CollectorRegistry()
    registry.register(StatusCollector(lambda: status))
    return generate_latest(registry).decode()


def samples(status, *names):
    families = text_string_to_metric_families(page(status))
    found = [sample for family in families for sample in family.samples]
    return [sample for sample in found if not names or sample.name in map(str, names)]


@pytest.mark.process
def test_every_metric_is_exported_and_passes_promtool():
    ranking = [replace(e, slice={e.service: e.service}) for e in ranked(*AWKWARD_NAMES)]
    status = full_status(verdict(ranking, confidence=0.9))
    assert {sample.name for sample in samples(status)} == set(map(str, Exported))
    command = [program("promtool"), "check", "metrics"]
    result = subprocess.run(command, input=page(status), capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def test_the_graph_joins_the_paths_and_has_a_node_for_every_end():
    db, cart, mail = ranked("db", "cart", "mail")
    ranking = (
        replace(db, path=("db", "cart", "web")),
        replace(cart, path=("cart", "web")),
        replace(mail, role="bystander", path=()),
    )
    status = full_status(verdict(ranking))
    nodes = {s.labels["service"]: s.labels["role"] for s in samples(status, Exported.GRAPH_NODE)}
    edges = [(s.labels["source"], s.labels["target"]) for s in samples(status, Exported.GRAPH_EDGE)]
    assert nodes == {"db": "cause", "cart": "symptom", "mail": "bystander", "web": ""}
    assert edges == [("db", "cart"), ("cart", "web")]


def test_each_entry_has_its_kind_finding_and_slice():
    infos = samples(full_status(verdict(of_every_kind())), Exported.CAUSE_INFO)
    shown = ("rank", "kind", "service", "finding", "slice")
    assert [tuple(map(info.labels.get, shown)) for info in infos] == [
        ("1", "node", "n1", "network", ""),
        ("2", "traffic", "web", "traffic_surge", '{tenant="acme"}'),
        ("3", "service", "web", "at_or_behind", ""),
        ("4", "dependency", "postgres", "at_or_behind", ""),
        ("5", "zone", "eu-1a", "at_or_behind", ""),
    ]


@pytest.mark.parametrize(("confidence", "values"), [(0.93, [0.93]), (0, [0]), (None, [])])
def test_the_confidence_is_exported_if_there_is_one(confidence, values):
    status = full_status(verdict(ranked("db"), confidence=confidence))
    assert [sample.value for sample in samples(status, Exported.CONFIDENCE)] == values


def test_of_two_entries_with_one_name_the_better_speaks_where_there_is_no_rank():
    status = full_status(verdict(of_every_kind()))

    def of_web(metric):
        return [s for s in samples(status, metric) if s.labels["service"] == "web"]

    assert [s.labels["rank"] for s in of_web(Exported.CAUSE_SCORE)] == ["2", "3"]
    assert [s.value for s in of_web(Exported.CAUSE_SHARE)] == [0.4]
    assert [s.labels["role"] for s in of_web(Exported.GRAPH_NODE)] == ["cause"]
    assert all(s.labels["source"] != "web" for s in samples(status, Exported.GRAPH_EDGE))


def test_names_stay_text_and_long_ones_stay_apart():
    shares = samples(full_status(verdict(ranked(*AWKWARD_NAMES))), Exported.CAUSE_SHARE)
    names = [sample.labels["service"] for sample in shares]
    assert names[:2] == [AWKWARD_NAMES[0], r"a\nrootward_shards 9\r\x00"]
    assert len(set(names)) == len(AWKWARD_NAMES)
    assert max(map(len, names)) == LONGEST_LABEL


def test_an_incident_has_a_fixed_number_of_series_at_most():
    def count(services, hops):
        ranking = ranked(*map(str, range(services)))
        ranking = [replace(e, path=tuple(f"{e.service}.{n}" for n in range(hops))) for e in ranking]
        return len(samples(full_status(verdict(ranking, confidence=0.9)), *OF_AN_INCIDENT))

    assert count(10, 30) == count(500, 300) <= count(500, 5) == 68


def test_of_two_incidents_under_one_name_the_newer_is_shown():
    newer, older = verdict(ranked("db"), alerted=9), verdict(ranked("cache", "web"), alerted=5)
    scores = samples(full_status(newer, older), Exported.CAUSE_SCORE)
    assert [sample.labels["service"] for sample in scores] == ["db"]


def test_a_hundred_resolved_incidents_leave_no_series():
    def records():
        for row in range(150 + 100 * 24):
            incident, age = divmod(row - 150, 24)
            noise = 0.002 * math.sin(row * row)
            slow = incident >= 0 and age < 6
            yield record("request_seconds", 15 * row, 0.1 + noise + 0.5 * slow, service="web")
            for n in range(max(incident, 0), max(incident, 0) + 4):
                wait = 0.01 + noise / 4 + 0.2 * (slow and n == incident)
                yield record("disk_wait_seconds", 15 * row, wait, service=f"db-{n}")

    run, verdicts = replayed(records(), baseline="30m", recovery="1m")
    latest, sizes, causes = {}, [], set()
    for published in verdicts:
        latest[published.id] = published
        status = AgentStatus(
            run.engine.status(), tuple(v for v in latest.values() if not v.resolved)
        )
        sizes.append(len(shown := samples(status)))
        causes |= {s.labels["service"] for s in shown if s.labels.get("rank") == "1"}
    assert len(latest) == len(causes) == 100
    assert not samples(status, *OF_AN_INCIDENT)
    assert max(sizes) <= sizes[-1] + 68
