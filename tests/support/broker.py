"""A Kafka-protocol broker, used through a client other than the agent's own."""

import json
import time
import uuid

from confluent_kafka import OFFSET_BEGINNING, Consumer, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, NewTopic

from tests.support.processes import Process, free_port, program


def start_broker(folder, port=None):
    port = port or free_port()
    command = [program("noida-db"), "start", "--only", "kafka", "--host", "127.0.0.1"]
    command += ["--kafka-port", port, "--data-dir", folder / "kafka"]
    return Process(command, folder / "kafka.log", port)


def topics(cluster):
    """New topics for metrics and verdicts, and the `kafka` settings that name them."""
    metrics, verdicts = cluster.topic(), cluster.topic(1)
    kafka = {"brokers": [cluster.address], "topics": [metrics], "verdict_topic": verdicts}
    return metrics, verdicts, kafka


class Cluster:
    def __init__(self, address):
        self.address = address
        self._settings = {"bootstrap.servers": address, "log_level": 0}

    def topic(self, partitions=3, name=None):
        name = name or f"test.{uuid.uuid4().hex[:12]}"
        admin = AdminClient(self._settings)
        admin.create_topics([NewTopic(name, partitions, 1)])[name].result(30)
        return name

    def produce(self, topic, values, partitions=3, codec="none", timestamps=None, linger_ms=5):
        """Deals the records out, so that every series is spread over all partitions."""
        producer = Producer(
            {
                **self._settings,
                "compression.type": codec,
                "linger.ms": linger_ms,
                "queue.buffering.max.messages": 10**7,
            }
        )
        failures = []
        for at, value in enumerate(values):
            producer.produce(
                topic,
                value,
                partition=(at + at // 7) % partitions,
                timestamp=int(timestamps[at] * 1000) if timestamps else 0,
                on_delivery=lambda error, _: error and failures.append(error),
            )
        assert producer.flush(60) == 0
        assert not failures

    def messages(self, topic):
        """Everything in a one-partition topic, as key and value."""
        consumer = Consumer({**self._settings, "group.id": "tests", "enable.auto.commit": False})
        try:
            _, end = consumer.get_watermark_offsets(TopicPartition(topic, 0), 30)
            consumer.assign([TopicPartition(topic, 0, OFFSET_BEGINNING)])
            found, deadline = [], time.monotonic() + 30
            while len(found) < end and time.monotonic() < deadline:
                found += [m for m in consumer.consume(end - len(found), 0.2) if not m.error()]
            return [(message.key(), message.value()) for message in found]
        finally:
            consumer.close()

    def verdicts(self, topic):
        return [json.loads(value) for _, value in self.messages(topic)]
