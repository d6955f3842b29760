"""A place in a consumer group. Kafka decides who owns which partition; this only asks."""

import logging
from collections.abc import Mapping
from typing import Any

from kafka import ConsumerRebalanceListener, KafkaConsumer, OffsetAndMetadata, TopicPartition
from kafka.coordinator.assignors.sticky.sticky_assignor import StickyPartitionAssignor
from kafka.errors import KafkaError

from rootward.config.kafka_options import client_options
from rootward.config.schema import Kafka
from rootward.ingest.batch import Partition
from rootward.throttle import Throttle

log = logging.getLogger(__name__)

_DEFAULTS = {
    "enable_auto_commit": False,
    "allow_auto_create_topics": False,
    "session_timeout_ms": 10_000,
    "heartbeat_interval_ms": 1000,
    "metadata_max_age_ms": 10_000,
    # A partition that moves costs its new owner a whole baseline of reading.
    "partition_assignment_strategy": (StickyPartitionAssignor,),
}


class Membership(ConsumerRebalanceListener):  # type: ignore[misc]
    """Holds partitions without reading them, so that slow work can never cost it its place."""

    def __init__(self, kafka: Kafka, group: str) -> None:
        self._kafka, self._group = kafka, group
        self._consumer: Any = None
        self._throttle = Throttle()
        self._look_for_topics = Throttle(30)
        self.topics: set[str] = set()
        """The topics that the group shares."""
        self.owned: frozenset[Partition] = frozenset()
        self.connected = False

    def poll(self, seconds: float) -> None:
        """Call it all the time. Never raises for a broker's trouble."""
        try:
            if self._consumer is None:
                options = client_options(self._kafka, KafkaConsumer.DEFAULT_CONFIG)
                self._consumer = KafkaConsumer(**_DEFAULTS | options | {"group_id": self._group})
            if self._look_for_topics.allows() or not self.topics:
                self.topics = set(filter(self._kafka.reads, self._consumer.topics())) or self.topics
            if self.topics and self.topics != self._consumer.subscription():
                self._consumer.subscribe(sorted(self.topics), listener=self)
            self._consumer.poll(seconds * 1000)
            self.connected = True
        except (KafkaError, OSError) as error:
            self.connected = False
            if self._throttle.allows():
                log.warning("cannot reach the group %s: %s", self._group, type(error).__name__)

    def on_partitions_revoked(self, revoked: Any) -> None:
        """Work goes on through a rebalance, which mostly hands the same partitions back."""

    def on_partitions_assigned(self, assigned: Any) -> None:
        partitions = self._consumer.assignment()
        self._consumer.pause(*partitions)
        self.owned = frozenset(Partition(*native) for native in partitions)

    def partition_count(self, topic: str) -> int:
        return len(self._consumer.partitions_for_topic(topic))

    def committed(self, partition: Partition) -> int | None:
        offset: int | None = self._consumer.committed(TopicPartition(*partition), timeout_ms=5000)
        return offset

    def commit(self, positions: Mapping[Partition, int]) -> None:
        offsets = {TopicPartition(*at): OffsetAndMetadata(n, "", -1) for at, n in positions.items()}
        self._consumer.commit(offsets, timeout_ms=5000)

    def leave(self) -> None:
        if self._consumer is not None:
            self._consumer.close(autocommit=False, timeout_ms=1000)
