"""An agent in a group: it has a shard for each thing that Kafka's consumer group assigns it.

With a routed topic that is each partition, and with it some scopes. Otherwise whoever holds the
first partition reads them all, and the others stand by.
"""

import logging
import threading
import time
import zlib
from collections import Counter
from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from rootward.config.schema import Config, Kafka
from rootward.errors import InputError
from rootward.ingest.batch import Partition
from rootward.ingest.kafka.backlog import backlog
from rootward.ingest.kafka.membership import Membership
from rootward.ingest.kafka.source import KafkaSource
from rootward.live.lone import ShardFactory
from rootward.live.shard import Shard
from rootward.publish.delivery import Sink
from rootward.publish.outbox import Outbox
from rootward.state.saved import SavedShard
from rootward.verdict import Verdict

log = logging.getLogger(__name__)

_HANDOVER_SECONDS = 7 * 86400


def partition_of(scope: str | None, partitions: int) -> int:
    return zlib.crc32((scope or "").encode()) % partitions


class Replica:
    snapshots = None

    def __init__(self, config: Config, sinks: Sequence[Sink], new_shard: ShardFactory) -> None:
        kafka, self._routed = config.kafka, config.kafka.routed_topic
        if self._routed:
            kafka = replace(_reading(kafka, self._routed), format="routed", formats={})
        self._config, self._new_shard = replace(config, kafka=kafka), new_shard
        self._membership = Membership(kafka, str(kafka.group))
        self._by_partition: dict[Partition, Shard] = {}
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._follow_group, name="group", daemon=True)
        self.outbox = Outbox(sinks)
        self._thread.start()

    @property
    def shards(self) -> list[Shard]:
        return list(self._by_partition.values())

    def _follow_group(self) -> None:
        while not self._stopping.is_set():
            self._membership.poll(0.5)
            owned = set(filter(self._carries_a_shard, self._membership.owned))
            for partition in self._by_partition.keys() - owned:
                self._release(partition)
            if gained := owned - self._by_partition.keys():
                self._take(gained)
            self._stopping.wait(0.5)
        self._membership.leave()

    def _carries_a_shard(self, partition: Partition) -> bool:
        return bool(self._routed) or partition == (min(self._membership.topics), 0)

    def _release(self, partition: Partition) -> None:
        log.info("handing over partition %d", partition.partition)
        shard = self._by_partition.pop(partition)
        shard.stop()
        self.outbox.release(list(shard.analyst.cases))

    def _take(self, partitions: set[Partition]) -> None:
        try:
            published = self._published()
        except InputError as error:
            log.warning("cannot take over yet: %s", error)
            time.sleep(5)
            return
        for partition in partitions:
            number = partition.partition if self._routed else None
            count = self._membership.partition_count(partition.topic)
            own = [v for v in published if number in (None, partition_of(v.scope, count))]
            self.outbox.adopt([verdict for verdict in own if verdict.state == "firing"])
            log.info("taking over partition %d", partition.partition)
            shard = self._new_shard(self._config, self.outbox, SavedShard.after(own), number)
            self._by_partition[partition] = shard

    def _published(self) -> list[Verdict]:
        """The last revision of each of the group's recent incidents, from the verdict topic."""
        kafka = self._config.kafka
        verdicts = _reading(replace(kafka, verdict_topic="unused"), kafka.verdict_topic)
        latest: dict[str, Verdict] = {}
        source = KafkaSource(verdicts, _HANDOVER_SECONDS, Counter())
        try:
            batches = list(backlog(source, verdicts))
        except InputError:
            if not source.connected or kafka.verdict_topic in source.topics:
                raise
            batches = []
        for batch in batches:
            for value in batch.values:
                try:
                    verdict = msgspec.json.decode(value, type=Verdict)
                except ValueError:
                    continue
                known = latest.get(verdict.id, verdict)
                if verdict.group == kafka.group and verdict.revision >= known.revision:
                    latest[verdict.id] = verdict
        return list(latest.values())

    def tend(self) -> None:
        if not self._thread.is_alive():
            raise RuntimeError("the group thread died")

    def stop(self) -> None:
        for shard in self.shards:
            shard.stop()
        self._stopping.set()
        self._thread.join(3)


def _reading(kafka: Kafka, topic: str) -> Kafka:
    return replace(kafka, topics=[topic], topic_pattern=None, routed_topic=None)
