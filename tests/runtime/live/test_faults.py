import json
import signal

import pytest
from confluent_kafka import TopicPartition
from confluent_kafka.admin import AdminClient, NewPartitions

from tests.support.agent import Agent, rootward
from tests.support.broker import Cluster, topics
from tests.support.crashes import run_with_kills
from tests.support.outage import run_through_outage
from tests.support.processes import eventually
from tests.support.streams import LATENCY_SLO, slow_database

pytestmark = pytest.mark.process

SETTINGS = {"slos": [LATENCY_SLO], "state_dir": "state"}
RECORDS = list(slow_database(rows=260))
HEALTHY, MID_INCIDENT = 7 * 140, 7 * 190


def resolved(cluster, topic):
    return eventually(lambda: [v for v in cluster.verdicts(topic) if v["state"] == "resolved"])


def test_kills_change_neither_the_state_nor_the_verdicts(cluster, tmp_path):
    verdicts, state, _ = run_with_kills(cluster, tmp_path / "calm", kills=0, seed=0)
    assert verdicts[-1]["state"] == "resolved"
    assert run_with_kills(cluster, tmp_path / "killed", kills=5, seed=0)[:2] == (verdicts, state)


def test_a_restart_keeps_the_baseline_and_the_open_incident_and_repeats_nothing(cluster, tmp_path):
    metrics, verdicts, kafka = topics(cluster)
    cluster.produce(metrics, RECORDS[:MID_INCIDENT])
    with Agent(tmp_path, SETTINGS, **kafka) as agent:
        [first] = eventually(lambda: cluster.verdicts(verdicts))
        second = rootward("run", "--config", agent.config)
        assert (second.returncode, "cannot listen" in second.stderr) == (2, True)
        assert agent.stop() == 0
        agent.start()
        assert agent.value("cause_score", service="db", rank="1")
        assert "<svg" in agent.get(f"/incidents/{first['id']}").text
        cluster.produce(metrics, RECORDS[MID_INCIDENT:])
        resolved(cluster, verdicts)
        assert agent.value("records_total") == len(RECORDS) - MID_INCIDENT
    assert [(v["id"], v["revision"]) for v in cluster.verdicts(verdicts)] == [
        (first["id"], 1),
        (first["id"], 2),
    ]
    logs = [json.loads(line) for line in agent.output.splitlines() if line.startswith("{")]
    assert any(entry.get("id") == first["id"] and entry["level"] == "info" for entry in logs)


def test_a_damaged_snapshot_is_set_aside_and_the_state_rebuilt(cluster, tmp_path):
    metrics, verdicts, kafka = topics(cluster)
    cluster.produce(metrics, RECORDS)
    (tmp_path / "state").mkdir()
    (tmp_path / "state" / "snapshot.npz").write_bytes(b"PK half a file")
    with Agent(tmp_path, SETTINGS, **kafka) as agent:
        assert resolved(cluster, verdicts)[0]["ranking"][0]["service"] == "db"
        assert agent.value("snapshot_failures_total") == 1
    assert (tmp_path / "state" / "snapshot.damaged").read_bytes() == b"PK half a file"


def test_a_full_disk_is_reported_and_stops_nothing(cluster, tmp_path):
    metrics, verdicts, kafka = topics(cluster)
    (tmp_path / "state").mkdir()
    (tmp_path / "state" / "snapshot.unfinished").symlink_to("/dev/full")
    with Agent(tmp_path, {**SETTINGS, "snapshot_every": "1s"}, **kafka) as agent:
        eventually(lambda: agent.value("snapshot_failures_total"))
        cluster.produce(metrics, RECORDS)
        resolved(cluster, verdicts)
        eventually(lambda: agent.value("snapshot_timestamp_seconds"))
        assert "No space left" in agent.output


def test_a_changed_step_keeps_the_incident_and_rebuilds_the_rest(cluster, tmp_path):
    metrics, verdicts, kafka = topics(cluster)
    cluster.produce(metrics, RECORDS[:MID_INCIDENT])
    with Agent(tmp_path, SETTINGS, **kafka):
        [first] = eventually(lambda: cluster.verdicts(verdicts))
    cluster.produce(metrics, RECORDS[MID_INCIDENT:])
    with Agent(tmp_path, {**SETTINGS, "step": "30s"}, **kafka):
        resolved(cluster, verdicts)
    assert {verdict["id"] for verdict in cluster.verdicts(verdicts)} == {first["id"]}


def test_offsets_lost_to_retention_are_counted_and_reading_goes_on(cluster, tmp_path):
    metrics, verdicts, kafka = topics(cluster)
    cluster.produce(metrics, RECORDS[:700], partitions=1)
    with Agent(tmp_path, SETTINGS, **kafka) as agent:
        eventually(lambda: agent.value("records_total") == 700)
        agent.stop()
        for part in (RECORDS[700:770], RECORDS[770:]):
            cluster.produce(metrics, part, partitions=1)
        admin = AdminClient({"bootstrap.servers": cluster.address})
        [deleted] = admin.delete_records([TopicPartition(metrics, 0, 770)]).values()
        deleted.result(30)
        agent.start()
        assert resolved(cluster, verdicts)[0]["ranking"][0]["service"] == "db"
        assert agent.value("dropped_total", reason="lost_to_retention") == 70


def test_added_partitions_are_read(cluster, tmp_path):
    metrics, verdicts, kafka = topics(cluster)
    cluster.produce(metrics, RECORDS[:HEALTHY])
    with Agent(tmp_path, SETTINGS, **kafka) as agent:
        eventually(lambda: agent.value("records_total") == HEALTHY)
        admin = AdminClient({"bootstrap.servers": cluster.address})
        admin.create_partitions([NewPartitions(metrics, 5)])[metrics].result(30)
        eventually(lambda: "reading 5 partitions" in agent.output)
        cluster.produce(metrics, RECORDS[HEALTHY:], partitions=5)
        assert resolved(cluster, verdicts)[0]["ranking"][0]["service"] == "db"
        assert agent.value("samples_total") == len(RECORDS)


def test_a_verdict_that_is_pending_through_an_outage_is_delivered(broker, tmp_path):
    verdicts, _ = run_through_outage(broker, tmp_path, seconds=3)
    assert [verdict["state"] for verdict in verdicts] == ["firing", "resolved"]


def test_sigterm_ends_the_agent_while_its_broker_hangs(broker, tmp_path):
    metrics, _, kafka = topics(cluster := Cluster(f"127.0.0.1:{broker.port}"))
    cluster.produce(metrics, RECORDS[:HEALTHY])
    with Agent(tmp_path, SETTINGS, **kafka) as agent:
        eventually(lambda: agent.value("records_total"))
        with broker.frozen():
            eventually(broker.has_unread_request)
            assert agent.stop(signal.SIGTERM) == 0
