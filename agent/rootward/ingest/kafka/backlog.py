"""Reads what the topics hold and then stops, for the commands that don't run for ever."""

import time
from collections.abc import Iterator

from rootward.config.kafka import Kafka
from rootward.ingest.batch import Batch, Partition
from rootward.ingest.kafka.catalogue import topic_hint
from rootward.ingest.kafka.client import ABSENT
from rootward.ingest.kafka.source import KafkaSource
from rootward.model.errors import InputError

_POLL_SECONDS = 0.2
_MOST_ERRORS = 10


def _connect(source: KafkaSource, kafka: Kafka) -> Iterator[Batch]:
    """The first poll, with an `InputError` where the agent would keep trying."""
    batches = source.poll(_POLL_SECONDS)
    if not source.connected:
        brokers = ", ".join(map(str, kafka.brokers))
        raise InputError(f"cannot read from {brokers}: {source.last_error}")
    for topic in (topic for topic, reason in source.unreadable.items() if reason == ABSENT):
        hint = topic_hint(topic, source.topics)
        raise InputError(f"the cluster lists no topic {topic!r}; {hint}")
    if not source.lags and source.unreadable:
        raise InputError(unreadable_topics(source))
    if not source.lags:
        raise InputError(f"no topic matches the pattern {kafka.topic_pattern!r}")
    return batches


def unreadable_topics(source: KafkaSource) -> str:
    return "; ".join(f"cannot read the topic {t}: {why}" for t, why in source.unreadable.items())


def backlog(source: KafkaSource, kafka: Kafka, follow_seconds: float = 0) -> Iterator[Batch]:
    """Up to the present ends and `follow_seconds` beyond, keeping the partitions level in time."""
    reached: dict[Partition, float] = {}
    try:
        batches, deadline = _connect(source, kafka), time.monotonic() + follow_seconds
        ends = {at: source.positions[at] + lag for at, lag in source.lags.items()}
        while True:
            for batch in batches:
                reached[batch.source] = max(batch.times, default=0)
                yield batch
            # A log can shrink or become unreadable meanwhile.
            lags = source.lags
            unread = [at for at, end in ends.items() if source.positions[at] < end and lags.get(at)]
            if not unread and time.monotonic() >= deadline:
                return
            if source.errors > _MOST_ERRORS and not source.connected:
                raise InputError(f"lost the connection to Kafka: {source.last_error}")
            unread.sort(key=lambda at: reached.get(at, 0))
            batches = source.poll(_POLL_SECONDS, paused=unread[1:])
    finally:
        source.close()
