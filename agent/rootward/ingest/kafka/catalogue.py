"""What the cluster says of the configured topics, and which of them cannot be read."""

import logging
import time
from collections.abc import Collection, Mapping

from rootward.config.kafka import Kafka
from rootward.ingest.batch import Partition
from rootward.ingest.kafka.client import ABSENT, Client, Topic
from rootward.model.errors import suggest
from rootward.throttle import Throttle

log = logging.getLogger(__name__)

_DISCOVER_SECONDS, _REMINDER_SECONDS = 30, 600
_MOST_LISTED = 5


def topic_hint(absent: str, listed: Collection[str]) -> str:
    """A clause with the near misses of a topic's name, or else with some that do exist."""
    names = sorted(name for name in listed if not name.startswith("_"))
    more = f" and {len(names) - _MOST_LISTED:,} more" if len(names) > _MOST_LISTED else ""
    some = ", ".join(map(repr, names[:_MOST_LISTED])) or "no topics"
    return suggest(absent, names).removeprefix("; ") or f"it has {some}{more}"


class Catalogue:
    def __init__(self, kafka: Kafka, only: int | None) -> None:
        self._kafka, self._only = kafka, only
        self._next_discovery = 0.0
        self._reminders = Throttle(_REMINDER_SECONDS)
        self.listed: set[str] = set()
        self.hints: dict[str, str] = {}
        """For each configured topic that is not listed."""
        self.topics: dict[str, Topic] = {}
        self.leaders: dict[Partition, int] = {}
        """Of the partitions that have one."""
        self.partitions: set[Partition] = set()
        self.unreadable: dict[str, str] = {}
        """Replaced whole, as other threads read it."""

    def refresh(self, client: Client) -> None:
        kafka = self._kafka
        if time.monotonic() >= self._next_discovery or not self.partitions:
            self._take_listed(client.topic_names())
            self._next_discovery = time.monotonic() + _DISCOVER_SECONDS
        # A topic that the agent may no longer describe drops off the list, as if it were deleted.
        names = {*kafka.topics, *self.topics, *filter(kafka.reads, self.listed)}
        described = client.describe(names) if names else {}
        self.topics = {
            name: topic
            for name, topic in described.items()
            if name in kafka.topics or topic.problem != ABSENT
        }
        if not self.topics and self._reminders.allows():
            log.warning("waiting for a topic that matches %s", kafka.topic_pattern)
        leaders = {
            Partition(name, number): leader
            for name, topic in self.topics.items()
            for number, leader in topic.leaders.items()
            if self._only in (None, number)
        }
        self.partitions = set(leaders)
        self.leaders = {at: leader for at, leader in leaders.items() if leader is not None}

    def _take_listed(self, listed: set[str]) -> None:
        absent = set(self._kafka.topics) - listed
        if listed != self.listed or absent != self.hints.keys():
            self.listed, self.hints = listed, {name: topic_hint(name, listed) for name in absent}

    def report(self, troubles: Mapping[Partition, str]) -> None:
        """Takes the reason for each partition that has a leader and is still not being read."""
        reasons = {name: topic.problem for name, topic in self.topics.items() if topic.problem}
        for at in sorted(self.partitions - self.leaders.keys()):
            reasons.setdefault(at.topic, f"partition {at.partition} has no leader")
        for at, reason in sorted(troubles.items()):
            reasons.setdefault(at.topic, reason)
        for name, reason in reasons.items():
            if self._reminders.allows(name) or reason != self.unreadable.get(name):
                log.warning("cannot read the topic %s, and will keep trying: %s", name, reason)
        for name in (self.unreadable.keys() - reasons.keys()) & self.topics.keys():
            log.info("the topic %s can be read again", name)
        self.unreadable = reasons
