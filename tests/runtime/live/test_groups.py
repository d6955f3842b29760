"""Replicas and routers as real processes, which are killed, frozen and stopped."""

import json
import os
import signal
import time
import uuid
from collections import defaultdict
from contextlib import ExitStack, closing, contextmanager

import pytest
from kafka import KafkaAdminClient, KafkaConsumer, TopicPartition
from kafka.admin import MemberToRemove

from tests.support import scoped
from tests.support.agent import Agent, rootward, write_config
from tests.support.broker import Cluster
from tests.support.processes import eventually
from tests.support.receivers import Receiver, Reply
from tests.support.scoped import CULPRITS, MID_INCIDENT, ONSET, flat
from tests.support.streams import replayed

pytestmark = pytest.mark.process

SETTINGS = {**scoped.SETTINGS, "lateness": "2s"}
ONE_SCOPE = {"shop": "db"}
SESSION_SECONDS, HEARTBEAT_SECONDS = 10, 1


class Router(Agent):
    def start(self):
        self.command[self.command.index("--config") - 1] = "route"
        super().start()


def has_partitions(process, count):
    return process.output.rpartition("has assigned ")[2].startswith(f"{count} ")


def has_half_the_partitions(process):
    return has_partitions(process, 2)


class Fleet(ExitStack):
    """Processes that share one config."""

    def __init__(self, cluster, folder, chat):
        super().__init__()
        self.cluster, self._folder, self.chat = cluster, folder, chat
        self.raw, self.group = cluster.topic(4), f"group-{uuid.uuid4().hex[:8]}"
        self.settings = {**SETTINGS, "notify": {"webhook": [{"url": chat.url}], "gather": "0s"}}
        self.kafka = {
            "brokers": [cluster.address],
            "topics": [self.raw],
            "verdict_topic": cluster.topic(1),
            "group": self.group,
        }

    def start(self, kind=Agent):
        folder = self._folder / f"{kind.__name__}-{uuid.uuid4().hex[:4]}"
        folder.mkdir()
        options = {**self.kafka.get("options", {}), "client.id": folder.name}
        return self.enter_context(kind(folder, self.settings, **self.kafka | {"options": options}))

    def kill(self, process):
        process.stop(signal.SIGKILL)
        self.end_session(process)

    def end_session(self, process):
        """The test broker never ends a silent member's session, as Kafka does by itself."""
        if os.environ.get("ROOTWARD_TEST_BROKER"):
            return
        group = self.group
        if isinstance(process, Router):
            group += f".route.{self.kafka['routed_topic']}"
        with closing(KafkaAdminClient(bootstrap_servers=self.cluster.address)) as admin:
            members = admin.describe_groups([group])[group]["members"]
            (silent,) = (m for m in members if m["client_id"] == process.config.parent.name)
            admin.remove_group_members(group, [MemberToRemove(member_id=silent["member_id"])])

    def pair(self):
        """The owner, and the one that stands by."""
        both = self.start(), self.start()
        eventually(lambda: all(map(has_half_the_partitions, both)))
        eventually(lambda: all(agent.value("kafka_connected") for agent in both))
        eventually(lambda: sum(agent.value("shards") for agent in both) == 1)
        return sorted(both, key=lambda agent: -agent.value("shards"))

    def produce(self, scrapes):
        self.cluster.produce(self.raw, flat(scrapes), partitions=4)

    def incidents(self):
        found = defaultdict(list)
        for verdict in self.cluster.verdicts(self.kafka["verdict_topic"]):
            found[verdict["id"]].append(verdict)
        return found

    def count(self, state):
        return sum(revisions[-1]["state"] == state for revisions in self.incidents().values())

    def events(self):
        return [message["event"] for message in self.chat.accepted]

    def receipts(self):
        """How many deliveries the owners have committed."""
        topic = self.kafka.get("routed_topic", self.raw)
        # confluent-kafka reads past the end of an offset's metadata.
        with KafkaConsumer(bootstrap_servers=self.cluster.address, group_id=self.group) as consumer:
            committed = [consumer.committed(TopicPartition(topic, n), True) for n in range(4)]
        return sum(len(json.loads(at.metadata)["receipts"]) for at in committed if at)


@pytest.fixture
def fleet(cluster, tmp_path):
    with Receiver() as chat, Fleet(cluster, tmp_path, chat) as fleet:
        yield fleet


def assert_each_ended_once(fleet, ids, culprits):
    incidents = fleet.incidents()
    assert incidents.keys() == ids
    assert {v[-1]["scope"]: v[-1]["ranking"][0]["service"] for v in incidents.values()} == culprits
    for revisions in incidents.values():
        assert [v["revision"] for v in revisions] == list(range(1, len(revisions) + 1))
        assert [v["state"] for v in revisions] == ["firing"] * (len(revisions) - 1) + ["resolved"]
        assert revisions[-1]["status"] == "found"


def routing(router):
    return router.value("kafka_connected") and router.samples("kafka_lag_records")


def test_three_analysers_share_twelve_scopes_and_one_is_killed_mid_incident(fleet):
    fleet.kafka["routed_topic"], scrapes = fleet.cluster.topic(4), scoped.rows()
    routers = [fleet.start(Router) for _ in range(2)]
    # A rebalance repeats what was not yet committed, and a repeat can be counted as late.
    eventually(lambda: all(map(has_half_the_partitions, routers)))
    fleet.produce(scrapes[:ONSET])
    analysers = [fleet.start() for _ in range(3)]

    def scopes():
        return [len(agent.samples("slo_matched_series")) for agent in analysers]

    eventually(lambda: all(map(routing, routers)) and all(scopes()) and sum(scopes()) == 12)
    fleet.produce(scrapes[ONSET:MID_INCIDENT])
    eventually(lambda: fleet.count("firing") == fleet.receipts() == 12)
    ids = set(fleet.incidents())

    victim = max(analysers, key=lambda agent: len(agent.samples("verdict_status")))
    fleet.kill(victim)
    analysers.remove(victim)
    fleet.produce(scrapes[MID_INCIDENT:])
    eventually(lambda: fleet.events().count("resolved") == fleet.count("resolved") == 12)
    assert sum(scopes()) == 12
    assert not any(agent.value("dropped_total", reason="late") for agent in analysers)
    assert [process.stop() for process in (*analysers, *routers)] == [0] * 4

    assert_each_ended_once(fleet, ids, CULPRITS)
    assert fleet.events().count("opened") == fleet.events().count("resolved") == 12


def test_routed_verdicts_equal_direct_ones_though_a_router_is_killed(fleet):
    fleet.kafka["routed_topic"], scrapes = fleet.cluster.topic(2), scoped.rows()
    _, direct = replayed(flat(scrapes), kafka={"group": fleet.group}, **SETTINGS)
    fleet.produce(scrapes[:20])
    routers, analyser = [fleet.start(Router) for _ in range(2)], fleet.start()
    eventually(lambda: all(map(routing, routers)) and analyser.value("history_seconds"))

    routers[0].stop(signal.SIGKILL)
    before = analyser.value("samples_total")
    fleet.produce(scrapes[20:])
    # The survivor's half arrives long before it is given the other half.
    eventually(lambda: analyser.value("samples_total") - before > 0.4 * len(flat(scrapes[20:])))
    marks = analyser.value("records_total")
    eventually(lambda: analyser.value("records_total") > marks + 10)
    fleet.end_session(routers[0])
    eventually(lambda: fleet.count("resolved") == 12)
    routed = [verdict for revisions in fleet.incidents().values() for verdict in revisions]

    def place(verdict):
        return verdict["id"], verdict["revision"]

    assert sorted(routed, key=place) == sorted((v.to_dict() for v in direct), key=place)
    assert routers[1].get("/healthz").status_code == 200
    assert not routers[1].samples("history_seconds")


def test_a_router_that_catches_up_waits_for_a_slower_one(fleet):
    topic, scrapes = f"later-{fleet.group}", scoped.rows()
    fleet.kafka["routed_topic"] = topic
    fleet.kafka["options"] = {"max.poll.records": 1, "session.timeout.ms": 60_000}
    for start in range(0, len(scrapes), 10):
        fleet.produce(scrapes[start : start + 10])
    fast, slow = both = fleet.start(Router), fleet.start(Router)
    eventually(lambda: all(map(has_half_the_partitions, both)))
    analyser = fleet.start()
    with slow.frozen():
        fleet.cluster.topic(1, topic)
        eventually(lambda: analyser.value("samples_total"))
        marks = analyser.value("records_total")
        eventually(lambda: analyser.value("records_total") > marks + 10)
        assert fast.value("kafka_lag_records") > 3 * fast.value("records_total")
    eventually(lambda: fleet.count("resolved") == 12)
    assert analyser.value("samples_total") == len(flat(scrapes))
    assert analyser.value("dropped_total") == 0


def test_partitions_added_to_the_routed_topic_move_no_scope(fleet):
    topic = fleet.kafka["routed_topic"] = fleet.cluster.topic(1)
    scrapes = scoped.rows()
    fleet.produce(scrapes[:MID_INCIDENT])
    first = fleet.start(Router), fleet.start()
    eventually(lambda: fleet.count("firing") == 12)
    ids = set(fleet.incidents())
    assert [process.stop() for process in first] == [0, 0]
    with closing(KafkaAdminClient(bootstrap_servers=fleet.cluster.address)) as admin:
        admin.create_partitions({topic: 3})
    _, analyser = fleet.start(Router), fleet.start()
    fleet.produce(scrapes[MID_INCIDENT:])
    eventually(lambda: fleet.count("resolved") == 12)
    assert_each_ended_once(fleet, ids, CULPRITS)
    assert "partition 2 was added later" in analyser.output


def test_old_incidents_in_a_routers_first_rewind_page_nobody(fleet):
    fleet.kafka["routed_topic"] = fleet.cluster.topic(1)
    fleet.produce(scoped.rows())
    analyser = fleet.start()
    eventually(lambda: analyser.value("shards") and analyser.value("kafka_connected"))
    fleet.start(Router)
    eventually(lambda: fleet.count("resolved") == 12 and not analyser.value("sink_waiting"))
    assert fleet.events() == []


@contextmanager
def frozen_past_a_session(process):
    """The block's work counts towards the time after which Kafka gives a member up."""
    with process.frozen():
        expired_at = time.monotonic() + SESSION_SECONDS + HEARTBEAT_SECONDS
        yield
        eventually(lambda: time.monotonic() > expired_at)


def open_an_incident(fleet):
    owner, standby = fleet.pair()
    scrapes = scoped.rows(ONE_SCOPE)
    fleet.produce(scrapes[:MID_INCIDENT])
    eventually(lambda: fleet.count("firing") and fleet.chat.requests)
    return owner, standby, scrapes[MID_INCIDENT:]


def end_the_incident(fleet, rest):
    ids = set(fleet.incidents())
    fleet.produce(rest)
    eventually(lambda: "resolved" in fleet.events() and fleet.count("resolved"))
    assert_each_ended_once(fleet, ids, ONE_SCOPE)
    assert fleet.events() == ["opened", "resolved"]


def test_a_standby_resolves_a_killed_owners_incident_without_a_second_page(fleet):
    owner, standby, rest = open_an_incident(fleet)
    eventually(fleet.receipts)
    assert standby.value("series") == standby.value("sink_delivered_total") == 0
    fleet.kill(owner)
    eventually(lambda: standby.value("slo_state", state="firing") and standby.value("series"))
    end_the_incident(fleet, rest)


def test_a_page_that_a_killed_owner_never_delivered_is_sent_by_the_next(fleet):
    fleet.chat.faults.extend([Reply(503)] * 100)
    owner, _, rest = open_an_incident(fleet)
    owner.stop(signal.SIGKILL)
    fleet.chat.faults.clear()
    fleet.end_session(owner)
    eventually(fleet.events)
    end_the_incident(fleet, rest)


def test_an_owner_that_was_cut_off_says_nothing_stale_when_it_is_back(fleet):
    owner, standby, rest = open_an_incident(fleet)
    eventually(fleet.receipts)
    ids = set(fleet.incidents())
    with frozen_past_a_session(owner):
        fleet.end_session(owner)
        end_the_incident(fleet, rest)
        assert standby.stop() == 0
    # It gets the same partition again, but what it knew of it is out of date.
    eventually(lambda: "handing over" in owner.output)
    eventually(lambda: owner.value("history_seconds") >= 15 * (scoped.ROWS - 2))
    assert owner.stop() == 0
    assert_each_ended_once(fleet, ids, ONE_SCOPE)
    assert fleet.events() == ["opened", "resolved"]


def test_a_clean_stop_hands_over_without_waiting_for_the_session_to_end(fleet):
    fleet.kafka["options"] = {"session.timeout.ms": 200_000}
    owner, _, rest = open_an_incident(fleet)
    assert owner.stop() == 0
    end_the_incident(fleet, rest)


def test_a_missing_routed_topic_is_named_and_waited_for(fleet):
    topic = fleet.kafka["routed_topic"] = f"later-{fleet.group}"
    fleet.produce(scoped.rows(ONE_SCOPE))
    both = fleet.start(Router), fleet.start()
    eventually(lambda: all(f"lists no topic '{topic}'" in process.output for process in both))
    fleet.cluster.topic(2, topic)
    eventually(lambda: fleet.count("resolved"))


def test_a_standby_and_a_router_show_that_kafka_is_down_and_still_stop(broker, tmp_path):
    cluster = Cluster(f"127.0.0.1:{broker.port}")
    with Receiver() as chat, Fleet(cluster, tmp_path, chat) as fleet:
        _, standby = fleet.pair()
        fleet.kafka["routed_topic"] = cluster.topic(1)
        both = standby, fleet.start(Router)
        eventually(lambda: all(process.value("kafka_connected") for process in both))
        broker.stop()
        eventually(lambda: not any(process.value("kafka_connected") for process in both))
        assert [process.get("/healthz").status_code for process in both] == [200, 200]
        assert [process.stop() for process in both] == [0, 0]


def test_an_owner_keeps_its_baseline_through_an_outage(broker, tmp_path):
    cluster = Cluster(f"127.0.0.1:{broker.port}")
    with Receiver() as chat, Fleet(cluster, tmp_path, chat) as fleet:
        owner, standby, rest = open_an_incident(fleet)
        eventually(fleet.receipts)
        # Both sessions end in the outage, and a standby that is back first may take over.
        assert standby.stop() == 0
        eventually(lambda: has_partitions(owner, 4))
        with frozen_past_a_session(broker):
            eventually(lambda: not owner.value("kafka_connected"))
        end_the_incident(fleet, rest)
        assert "handing over" not in owner.output


def test_route_names_the_keys_that_it_needs(tmp_path):
    result = rootward("route", "--config", write_config(tmp_path, SETTINGS))
    assert result.returncode == 2
    assert "kafka.routed_topic" in result.stderr
