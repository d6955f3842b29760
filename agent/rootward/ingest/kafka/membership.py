"""A place in a consumer group. Kafka decides who owns which partition; this only asks."""

import logging
import math
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Generic, NamedTuple, TypeVar

import msgspec
from kafka import ConsumerRebalanceListener, KafkaConsumer, OffsetAndMetadata, TopicPartition
from kafka.coordinator.assignors.sticky.sticky_assignor import StickyPartitionAssignor
from kafka.errors import CommitFailedError, KafkaError, RebalanceInProgressError

from rootward.config.kafka import Kafka
from rootward.config.kafka_options import client_options
from rootward.ingest.batch import Partition
from rootward.ingest.kafka.client import BrokerError
from rootward.ingest.kafka.python_internals import new_consumer
from rootward.model.errors import InputError, suggest
from rootward.throttle import Throttle

log = logging.getLogger(__name__)

_WAIT_MS, _JOIN_MS = 5000, 1000
_DEFAULTS = {
    "enable_auto_commit": False,
    "allow_auto_create_topics": False,
    "session_timeout_ms": 10_000,
    "heartbeat_interval_ms": 1000,
    "metadata_max_age_ms": 10_000,
    # A partition that moves costs its new owner a whole baseline of reading.
    "partition_assignment_strategy": (StickyPartitionAssignor,),
}

Note = TypeVar("Note")


class CommittedOffset(NamedTuple, Generic[Note]):
    """A committed offset, with what its owner wants the next one to know."""

    offset: int
    note: Note | None


class Membership(ConsumerRebalanceListener, Generic[Note]):  # type: ignore[misc]
    """Holds partitions without reading them. Call whatever talks to Kafka within `trying`."""

    def __init__(
        self,
        kafka: Kafka,
        group: str,
        note_type: type[Note],
        shared: Callable[[list[str]], list[str]] = list,
    ) -> None:
        """`shared` chooses the group's topics from the sorted ones that `kafka` reads."""
        self._kafka, self._group, self._shared = kafka, group, shared
        self._decode = msgspec.json.Decoder(note_type).decode
        options = client_options(kafka, KafkaConsumer.DEFAULT_CONFIG)
        self._options: dict[str, Any] = _DEFAULTS | options | {"group_id": group}
        self._consumer: Any = None
        self._throttle, self._look_for_topics, self._probe = Throttle(), Throttle(30), Throttle(2)
        self._listed: set[str] = set()
        self._answered_at = self._committed_at = -math.inf
        self._rebalancing = True
        self.owned: frozenset[Partition] = frozenset()
        self.errors = 0
        self.problem: str | None = None
        """The last error, until the group answers again."""

    @property
    def first(self) -> Partition:
        return Partition(min(self._consumer.subscription()), 0)

    @property
    def connected(self) -> bool:
        return self._within_session(self._answered_at)

    @property
    def is_settled(self) -> bool:
        return not self._rebalancing

    @property
    def in_force(self) -> bool:
        """The group took a commit so lately that it can't have given `owned` to another since."""
        return self._within_session(self._committed_at)

    def _within_session(self, then: float) -> bool:
        return bool(time.monotonic() - then < self._options["session_timeout_ms"] / 1000)

    @contextmanager
    def trying(self) -> Iterator[None]:
        """Logs a broker's trouble, and waits a little before the caller tries again."""
        try:
            yield
        except (CommitFailedError, RebalanceInProgressError):
            self._committed_at = -math.inf
            time.sleep(0.1)
        except (KafkaError, OSError, InputError, BrokerError) as error:
            self.errors += 1
            kind = type(error).__name__
            self.problem = problem = (
                str(error)
                if isinstance(error, InputError | BrokerError)
                else f"{kind}: {str(error)[:200]}"
            )
            if self._throttle.allows(kind):
                log.warning("group %s is held up, and will keep trying: %s", self._group, problem)
            time.sleep(1)

    def connect(self) -> None:
        """Enough for `committed` and `commit` in a group that has no members."""
        if self._consumer is None:
            self._consumer = new_consumer(self._options)

    def settle(self) -> bool:
        """Call it all the time. False until this member knows what it owns."""
        self.connect()
        if self._look_for_topics.allows() or not self._consumer.subscription():
            self._subscribe()
        # The client joins anew if its join ends between two polls, so leave no gap between them.
        # Unlike the consumer's own poll, this one waits only while there is a join to wait for.
        self._consumer._coordinator.poll(timeout_ms=_JOIN_MS)
        if self._rebalancing:
            return False
        if self._probe.allows():
            self.committed([self.first])
        return True

    def _subscribe(self) -> None:
        self._listed = self._consumer.topics()
        self._answered_at = time.monotonic()
        topics = sorted(filter(self._kafka.reads, self._listed))
        if not topics:
            raise self._no_topic(min(self._kafka.topics, default=str(self._kafka.topic_pattern)))
        if set(self._shared(topics)) != self._consumer.subscription():
            self._consumer.subscribe(self._shared(topics), listener=self)

    def _no_topic(self, name: str) -> InputError:
        advice = suggest(name, self._listed) or "; create it"
        return InputError(f"the cluster lists no topic {name!r}{advice}")

    def on_partitions_revoked(self, revoked: Any) -> None:
        self._rebalancing, self._committed_at = True, -math.inf

    def on_partitions_assigned(self, assigned: Any) -> None:
        partitions = self._consumer.assignment()
        self._consumer.pause(*partitions)
        self.owned = frozenset(Partition(*native) for native in partitions)
        self._rebalancing, self._committed_at = False, -math.inf
        log.info("group %s has assigned %d partitions to this member", self._group, len(partitions))

    def partition_count(self, topic: str) -> int:
        if count := len(self._consumer.partitions_for_topic(topic)):
            return count
        raise self._no_topic(topic)

    def committed(self, partitions: Iterable[Partition]) -> dict[Partition, CommittedOffset[Note]]:
        """Of those that have one, whoever owns them."""
        found = {}
        for at in partitions:
            stored = self._consumer.committed(TopicPartition(*at), True, _WAIT_MS)
            self._answered_at, self.problem = time.monotonic(), None
            if stored:
                found[at] = CommittedOffset(stored.offset, self._note(stored.metadata))
        return found

    def _note(self, metadata: str | None) -> Note | None:
        """Kafka's tools leave no note when they reset an offset."""
        try:
            return self._decode(metadata or "")
        except ValueError:
            return None

    def commit(self, offsets: Mapping[Partition, CommittedOffset[Note]]) -> None:
        native = {
            TopicPartition(*at): OffsetAndMetadata(offset, msgspec.json.encode(note).decode(), -1)
            for at, (offset, note) in offsets.items()
        }
        sent_at = time.monotonic()
        self._consumer.commit(native, timeout_ms=_WAIT_MS)
        self._committed_at = sent_at

    def leave(self) -> None:
        if self._consumer is not None:
            self._consumer.close(autocommit=False, timeout_ms=1000)
