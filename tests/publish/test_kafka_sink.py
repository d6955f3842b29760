import pytest

from rootward.config.load import config_from
from rootward.publish.kafka_sink import KafkaSink
from tests.support.broker import Cluster
from tests.support.notifying import MINIMAL_CONFIG, deliver, ended, found, outbox_for
from tests.support.processes import eventually

pytestmark = pytest.mark.process


def kafka_sink(cluster, topic):
    kafka = {"brokers": [cluster.address], "verdict_topic": topic}
    kafka["options"] = {"bootstrap_timeout_ms": 1000, "request_timeout_ms": 2000}
    return KafkaSink(config_from(MINIMAL_CONFIG | {"kafka": MINIMAL_CONFIG["kafka"] | kafka}).kafka)


def test_verdicts_wait_out_an_outage_and_keep_their_order(broker):
    cluster = Cluster(f"127.0.0.1:{broker.port}")
    verdicts = [found(), found(revision=2), ended(found(revision=2))]
    cluster.topic(1, "verdicts")
    broker.stop()
    with outbox_for(kafka_sink(cluster, "verdicts")) as outbox:
        for verdict in verdicts:
            outbox.add(verdict)
        eventually(lambda: outbox.status()[0].failures)
        broker.start()
        deliver(outbox)
    assert cluster.messages("verdicts") == [(v.id.encode(), v.to_json()) for v in verdicts]


def test_a_verdict_too_large_for_kafka_does_not_block_the_next(cluster):
    topic = cluster.topic(1)
    with outbox_for(kafka_sink(cluster, topic)) as outbox:
        deliver(outbox, found("a", reason="x" * 2_000_000), found("b"))
        assert outbox.status()[0].given_up == 1
    assert [verdict["slo"] for verdict in cluster.verdicts(topic)] == ["b"]
