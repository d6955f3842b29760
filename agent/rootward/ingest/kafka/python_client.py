"""Reading through kafka-python."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from itertools import chain
from typing import Any

from kafka import KafkaConsumer, TopicPartition
from kafka.errors import KafkaError, OffsetOutOfRangeError

from rootward.config.kafka_options import client_options
from rootward.config.schema import Kafka
from rootward.ingest.batch import Partition
from rootward.ingest.kafka.client import WAIT_SECONDS, BrokerError, Fetch
from rootward.ingest.kafka.record_batches import unpacked
from rootward.ingest.kafka.whole_batches import poll_whole_batches

_WAIT_MS = 1000 * WAIT_SECONDS
_DEFAULTS = {
    "enable_auto_commit": False,
    "auto_offset_reset": "none",
    "allow_auto_create_topics": False,
    "fetch_max_bytes": 8 * 1024 * 1024,
    # Not every broker keeps to the fetch size, and a refused reply would be asked for for ever.
    "receive_message_max_bytes": 2**30,
    "max_poll_records": 10_000,
}


@contextmanager
def _translated() -> Iterator[None]:
    try:
        yield
    except (KafkaError, OSError) as error:
        raise BrokerError(f"{type(error).__name__}: {error}") from None


class PythonClient:
    @_translated()
    def __init__(self, kafka: Kafka) -> None:
        options = client_options(kafka, KafkaConsumer.DEFAULT_CONFIG)
        self._consumer = KafkaConsumer(**_DEFAULTS | options)
        poll_whole_batches(self._consumer)
        self._positions: dict[Partition, int] = {}

    @_translated()
    def topics(self) -> dict[str, list[int]]:
        numbers = self._consumer.partitions_for_topic
        return {topic: sorted(numbers(topic)) for topic in self._consumer.topics()}

    @_translated()
    def starts(self, partitions: Collection[Partition]) -> dict[Partition, int]:
        return _ours(self._consumer.beginning_offsets(_native(partitions), _WAIT_MS))

    @_translated()
    def ends(self, partitions: Collection[Partition]) -> dict[Partition, int]:
        return _ours(self._consumer.end_offsets(_native(partitions), _WAIT_MS))

    @_translated()
    def offsets_at(self, partitions: Collection[Partition], time: float) -> dict[Partition, int]:
        asked = dict.fromkeys(_native(partitions), time * 1000)
        found = self._consumer.offsets_for_times(asked, _WAIT_MS)
        return _ours({at: answer.offset for at, answer in found.items() if answer})

    @_translated()
    def read_from(self, positions: Mapping[Partition, int]) -> None:
        self._consumer.assign(_native(positions))
        for at, offset in positions.items():
            self._consumer.seek(TopicPartition(*at), offset)
        self._positions = dict(positions)

    @_translated()
    def fetch(self, seconds: float, paused: Collection[Partition]) -> Fetch:
        consumer, before = self._consumer, self._positions
        wanted, current = set(_native(paused)), consumer.paused()
        consumer.pause(*wanted - current)
        consumer.resume(*current - wanted)
        try:
            fetched = _ours(consumer.poll(seconds * 1000))
        except OffsetOutOfRangeError as error:
            return Fetch(iter(()), before, {}, list(_ours(error.args[0])))
        parts = (
            unpacked(at, ((whole.offset, whole.value) for whole in wholes), before[at])
            for at, wholes in fetched.items()
        )
        ends = {at: end for at in before if (end := consumer.highwater(TopicPartition(*at)))}
        self._positions = before | {at: wholes[-1].offset + 1 for at, wholes in fetched.items()}
        for at, end in ends.items():
            if at not in fetched and before[at] != end:
                # Transaction markers move the position without any record.
                moved = consumer.position(TopicPartition(*at), timeout_ms=0)
                self._positions[at] = moved or before[at]
        return Fetch(chain.from_iterable(parts), self._positions, ends)

    def close(self) -> None:
        self._consumer.close(autocommit=False, timeout_ms=1000)


def _native(partitions: Collection[Partition]) -> list[Any]:
    return [TopicPartition(*at) for at in partitions]


def _ours(by_partition: Mapping[Any, Any]) -> dict[Partition, Any]:
    return {Partition(*native): value for native, value in by_partition.items()}
