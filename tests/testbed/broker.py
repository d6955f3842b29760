"""librdkafka's mock cluster.

The other tests' broker answers an empty fetch at once, so that a waiting agent takes half a core
and disturbs the latencies under test. This one holds the fetch, as Kafka does.
"""

import json

from confluent_kafka import OFFSET_BEGINNING, Consumer, Producer, TopicPartition

_METRICS, _VERDICTS = "metrics", "verdicts"


class Broker:
    def __init__(self):
        # The cluster lives as long as this client, and makes a topic when it is first named.
        self._producer = Producer({"test.mock.num.brokers": 1, "log_level": 0})
        self._producer.list_topics(_METRICS, 30)
        cluster = self._producer.list_topics(_VERDICTS, 30)
        self._verdict_partitions = list(cluster.topics[_VERDICTS].partitions)
        (broker,) = cluster.brokers.values()
        self._address = f"{broker.host}:{broker.port}"

    @property
    def settings(self):
        """For the agent's `kafka` section."""
        return {
            "brokers": [self._address],
            "topics": [_METRICS],
            "verdict_topic": _VERDICTS,
            "options": {"api_version": "2.1"},
        }

    def produce(self, value):
        self._producer.produce(_METRICS, value)
        self._producer.poll(0)

    def verdicts(self):
        """Each incident's revisions are in order, since they share a partition."""
        partitions = [
            TopicPartition(_VERDICTS, number, OFFSET_BEGINNING)
            for number in self._verdict_partitions
        ]
        settings = {"bootstrap.servers": self._address, "group.id": "testbed", "log_level": 0}
        consumer = Consumer({**settings, "enable.auto.commit": False})
        try:
            count = sum(consumer.get_watermark_offsets(at, 30)[1] for at in partitions)
            consumer.assign(partitions)
            messages = consumer.consume(count, 30) if count else []
            assert len(messages) == count
            return [json.loads(message.value()) for message in messages]
        finally:
            consumer.close()
