"""One contract for both Kafka clients."""

import time
from collections import Counter

import pytest
from confluent_kafka import TopicPartition
from confluent_kafka.admin import AdminClient

from rootward.ingest.batch import Partition
from rootward.ingest.kafka.source import KafkaSource
from tests.support.broker import Cluster
from tests.support.gateway import gateway
from tests.support.processes import eventually, free_port
from tests.support.streams import config

pytestmark = pytest.mark.process


@pytest.fixture(params=["kafka-python", "confluent-kafka"])
def source_of(request):
    sources = []

    def source(address, topic, rewind=3600, dropped=None, **settings):
        kafka = {"brokers": [address], "topics": [topic], "client": request.param, **settings}
        counts = Counter() if dropped is None else dropped
        sources.append(KafkaSource(config(kafka=kafka).kafka, rewind, counts))
        return sources[-1]

    yield source
    for opened in sources:
        opened.close()


def read(source, count, paused=()):
    found = []

    def enough():
        for batch in source.poll(0.05, paused):
            records = zip(batch.offsets, batch.times, batch.values, strict=True)
            found.extend((batch.source.partition, *record) for record in records)
        return len(found) >= count

    eventually(enough)
    return found


@pytest.mark.parametrize("codec", ["none", "gzip", "snappy", "lz4", "zstd"])
def test_records_arrive_once_with_their_places_and_times(cluster, source_of, codec):
    topic, now = cluster.topic(1), int(time.time())
    values = [b"first", None, b"x" * 40_000, *(b"%d" % n for n in range(20_000))]
    times = [now - 60 + n % 60 for n in range(len(values))]
    cluster.produce(topic, values, partitions=1, codec=codec, timestamps=times)
    source = source_of(cluster.address, topic)
    expected = [(0, n, times[n], value or b"") for n, value in enumerate(values)]
    assert read(source, len(values)) == expected
    assert (source.positions, source.lags) == ({(topic, 0): len(values)}, {(topic, 0): 0})


def test_a_start_rewinds_and_a_given_position_is_kept(cluster, source_of):
    topic, now = cluster.topic(2), int(time.time())
    times = [now - 86400 - 60 * age for age in range(100, 0, -1)]
    cluster.produce(topic, [b"x"] * 100, partitions=1, timestamps=times)
    assert read(source_of(cluster.address, topic, rewind=570), 10)[0][1] == 90
    source = source_of(cluster.address, topic)
    source.positions = {Partition(topic, 0): 37}
    assert [offset for _, offset, *_ in read(source, 63)] == list(range(37, 100))


def test_a_paused_partition_waits_and_loses_nothing(cluster, source_of):
    topic = cluster.topic(2)
    source = source_of(cluster.address, topic)
    eventually(lambda: not list(source.poll(0.05)) and source.lags)
    list(source.poll(0.05, [Partition(topic, 0)]))
    cluster.produce(topic, [b"x"] * 14, partitions=2)
    assert {record[0] for record in read(source, 1, [Partition(topic, 0)])} == {1}
    assert [record[1] for record in read(source, 8) if record[0] == 0] == list(range(8))


def test_an_offset_that_is_gone_is_counted(cluster, source_of):
    topic, dropped = cluster.topic(1), Counter()
    for _ in range(2):
        cluster.produce(topic, [b"x"] * 10, partitions=1)
    admin = AdminClient({"bootstrap.servers": cluster.address})
    [deleted] = admin.delete_records([TopicPartition(topic, 0, 10)]).values()
    deleted.result(30)
    source = source_of(cluster.address, topic, dropped=dropped)
    source.positions = {Partition(topic, 0): 4}
    assert (read(source, 10)[0][1], dropped) == (10, {"lost_to_retention": 6})


def test_no_broker_is_an_error_that_shows(source_of):
    source = source_of(f"127.0.0.1:{free_port()}", "metrics")
    assert list(source.poll(0)) == []
    assert (source.connected, source.errors, bool(source.last_error)) == (False, 1, True)


def test_tls_and_sasl(broker, tmp_path, source_of):
    cluster = Cluster(f"127.0.0.1:{broker.port}")
    cluster.produce(topic := cluster.topic(1), [b"x"], partitions=1)
    with gateway(tmp_path, broker.port, "agent", "horse") as (port, authority):
        secured = {"tls": {"ca_file": str(authority)}}
        secured["sasl"] = {"username": "agent", "password": "horse"}
        assert read(source_of(f"127.0.0.1:{port}", topic, **secured), 1)
