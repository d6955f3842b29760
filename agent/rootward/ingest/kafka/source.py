"""Reads every partition of the configured topics, with no consumer group."""

import logging
import math
import time
from collections import Counter
from collections.abc import Collection, Iterator
from typing import Any

from kafka import KafkaConsumer, TopicPartition
from kafka.errors import KafkaError, OffsetOutOfRangeError

from rootward.config.kafka_options import client_options
from rootward.config.schema import Kafka
from rootward.ingest.batch import Batch, Partition
from rootward.ingest.kafka.record_batches import unpacked
from rootward.ingest.kafka.whole_batches import poll_whole_batches
from rootward.throttle import Throttle

log = logging.getLogger(__name__)

_WAIT_MS = 5000
_PROBE_SECONDS, _DISCOVER_SECONDS, _RETRY_SECONDS = 5, 30, 1
_DEFAULTS = {
    "enable_auto_commit": False,
    "auto_offset_reset": "none",
    "allow_auto_create_topics": False,
    "fetch_max_bytes": 8 * 1024 * 1024,
    "max_poll_records": 10_000,
}


class KafkaSource:
    """Never raises for a broker's trouble: it retries, and `connected` says how that is going."""

    def __init__(
        self, kafka: Kafka, rewind_seconds: float, dropped: Counter[str], only: int | None = None
    ) -> None:
        """`only` is the number of the one partition to read."""
        self._only = only
        self._kafka, self._rewind_seconds, self._dropped = kafka, rewind_seconds, dropped
        self._consumer: Any = None
        self._assigned: list[Partition] = []
        self._ends: dict[Partition, int] = {}
        self._next_probe = self._next_discovery = 0.0
        self._throttle = Throttle()
        self.positions: dict[Partition, int] = {}
        """The next offset to read in each partition."""
        self.topics: set[str] = set()
        """All that the cluster lists."""
        self.connected = False
        self.errors = 0
        self.last_error = ""

    @property
    def lags(self) -> dict[Partition, int]:
        return {at: max(self._ends[at] - self.positions[at], 0) for at in self._assigned}

    def poll(self, seconds: float, paused: Collection[Partition] = ()) -> Iterator[Batch]:
        """Batches are inflated as they are taken, and all of them must be."""
        try:
            self._keep_up()
            if self._assigned:
                return self._unpack(self._fetch(seconds, paused))
        except (KafkaError, OSError) as error:
            self.connected, self.errors = False, self.errors + 1
            self.last_error = f"{type(error).__name__}: {str(error)[:200]}"
            if self._throttle.allows(type(error).__name__):
                log.warning("cannot read from Kafka, and will keep trying: %s", self.last_error)
        time.sleep(seconds)
        return iter(())

    def _keep_up(self) -> None:
        if time.monotonic() < self._next_probe:
            return
        try:
            if self._consumer is None:
                options = client_options(self._kafka, KafkaConsumer.DEFAULT_CONFIG)
                self._consumer = KafkaConsumer(**_DEFAULTS | options)
                poll_whole_batches(self._consumer)
            if self._assigned:
                # A poll of a dead broker looks like a quiet topic, so ask for something.
                self._consumer.end_offsets([_native(self._assigned[0])], _WAIT_MS)
            if time.monotonic() >= self._next_discovery:
                self._discover()
            self.connected = True
        finally:
            wait = _PROBE_SECONDS if self._assigned else _RETRY_SECONDS
            self._next_probe = time.monotonic() + wait

    def _discover(self) -> None:
        self.topics = self._consumer.topics()
        topics = sorted(filter(self._kafka.reads, self.topics))
        if (absent := set(self._kafka.topics) - set(topics)) or not topics:
            if self._throttle.allows("absent"):
                wanted = ", ".join(sorted(absent)) or self._kafka.topic_pattern
                log.warning("waiting for a topic that the cluster does not list: %s", wanted)
        else:
            self._next_discovery = time.monotonic() + _DISCOVER_SECONDS
        found = [
            Partition(topic, number)
            for topic in topics
            for number in sorted(self._consumer.partitions_for_topic(topic))
            if self._only in (None, number)
        ]
        if found and found != self._assigned:
            self._assign(found)

    def _assign(self, partitions: list[Partition]) -> None:
        self._assigned = []
        self._consumer.assign([_native(at) for at in partitions])
        ends = self._consumer.end_offsets([_native(at) for at in partitions], _WAIT_MS)
        self._ends = {Partition(*native): end for native, end in ends.items()}
        if new := [at for at in partitions if at not in self.positions]:
            self.positions |= self._rewound([_native(at) for at in new], ends)
        for at in partitions:
            self._consumer.seek(_native(at), self.positions[at])
        self._assigned = partitions
        log.info("reading %d partitions, %d records behind", len(ends), sum(self.lags.values()))

    def _rewound(self, partitions: list[Any], ends: dict[Any, int]) -> dict[Partition, int]:
        """Where to start for a full baseline: that far before now, or before the last record."""
        starts = self._consumer.beginning_offsets(partitions, _WAIT_MS)
        newest = self._last_record_times(
            {at: ends[at] for at in partitions if ends[at] > starts[at]}
        )
        if newest:
            since = max(min(time.time(), max(newest.values())) - self._rewind_seconds, 0)
            found = self._consumer.offsets_for_times(dict.fromkeys(newest, since * 1000), _WAIT_MS)
            for at, last in newest.items():
                if found.get(at):
                    starts[at] = found[at].offset
                elif last < since:
                    starts[at] = ends[at]
        return {Partition(*native): start for native, start in starts.items()}

    def _last_record_times(self, ends: dict[Any, int]) -> dict[Any, float]:
        """Infinite where no record comes back, as when the last offset is a transaction marker."""
        self._consumer.pause(*self._consumer.assignment())
        for at in self._consumer.assignment():
            # The client refuses to poll while any partition lacks a position.
            self._consumer.seek(at, max(self._ends[Partition(*at)] - 1, 0))
        for at in ends:
            self._consumer.resume(at)
        times: dict[Any, float] = {}
        deadline = time.monotonic() + _WAIT_MS / 1000
        while len(times) < len(ends) and time.monotonic() < deadline:
            for at, records in self._consumer.poll(100).items():
                times[at] = records[-1].timestamp / 1000
                self._consumer.pause(at)
        return dict.fromkeys(ends, math.inf) | times

    def _fetch(self, seconds: float, paused: Collection[Partition]) -> dict[Any, list[Any]]:
        wanted, current = {_native(at) for at in paused}, self._consumer.paused()
        self._consumer.pause(*wanted - current)
        self._consumer.resume(*current - wanted)
        if not any(self.lags.values()):
            # Waiting here and not in the client turns a trickle into batches, which cost far less.
            time.sleep(seconds)
            seconds = 0
        try:
            fetched: dict[Any, list[Any]] = self._consumer.poll(seconds * 1000)
        except OffsetOutOfRangeError as error:
            self._restart(list(error.args[0]))
            return {}
        for at in self._assigned:
            self._ends[at] = self._consumer.highwater(_native(at)) or self._ends[at]
            if _native(at) not in fetched and self.positions[at] != self._ends[at]:
                # Transaction markers move the position without any record.
                position = self._consumer.position(_native(at), timeout_ms=0)
                self.positions[at] = self.positions[at] if position is None else position
        self.connected |= bool(fetched)
        return fetched

    def _restart(self, partitions: list[Any]) -> None:
        """Retention has overtaken us, or the topic was made anew."""
        for native, start in self._consumer.beginning_offsets(partitions, _WAIT_MS).items():
            at = Partition(*native)
            self._dropped["lost_to_retention"] += max(start - self.positions[at], 0)
            log.warning(
                "topic %s, partition %d has no offset %d; going on from %d",
                *at,
                self.positions[at],
                start,
            )
            self.positions[at] = start
            self._consumer.seek(native, start)

    def _unpack(self, fetched: dict[Any, list[Any]]) -> Iterator[Batch]:
        for native, wholes in fetched.items():
            source = Partition(*native)
            batches = ((whole.offset, whole.value) for whole in wholes)
            for found in unpacked(source, batches, self.positions[source]):
                if isinstance(found, Batch):
                    yield found
                    continue
                self._dropped[found.reason] += 1
                if self._throttle.allows(found.reason):
                    place = f"topic {source.topic}, partition {source.partition}"
                    log.warning(
                        "skipped a batch (%s) at %s, offset %d",
                        found.reason,
                        place,
                        found.last_offset,
                    )
            self.positions[source] = wholes[-1].offset + 1

    def close(self) -> None:
        if self._consumer is not None:
            self._consumer.close(autocommit=False, timeout_ms=1000)


def _native(partition: Partition) -> Any:
    return TopicPartition(*partition)
