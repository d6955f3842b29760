"""How far an analyser may close rows, going by the routers' marks in its partition.

Routers work at different speeds, so a routed partition is not in time order. Everything here goes
by places and times in the log, so a new owner that reads it again waits at the same points.
"""

import logging
import math
from dataclasses import dataclass

from rootward.baseline.clock import StreamClock
from rootward.config.schema import Config
from rootward.ingest.batch import Batch, Partition
from rootward.ingest.decoders.routed import Progress, ProgressMark, mark_in

log = logging.getLogger(__name__)

# Far longer than a group takes to replace a dead router.
PATIENCE_SECONDS = 300
_MOST_PARTITIONS = 100_000
# The last rows of a backlog can close only at the second mark after it.
_REPLAY_MARKS = 3


@dataclass
class _Feed:
    """One raw partition, as its marks describe it."""

    heard_at: float
    complete_until: float = -math.inf
    stream_time: float = -math.inf
    """At its last mark."""
    drained: bool = False
    replay_marks: int = 0


class Upstream:
    def __init__(self, config: Config, clock: StreamClock) -> None:
        self._is_routed = config.kafka.format == "routed"
        self._lateness, self._clock = config.lateness_seconds, clock
        self._topics: dict[str, int] = {}
        self._feeds: dict[Partition, _Feed] = {}

    @property
    def limit(self) -> float:
        """No row after this time may close."""
        unknown = -math.inf if self._is_routed else math.inf
        return min((feed.complete_until for feed in self._feeds.values()), default=unknown)

    @property
    def caught_up(self) -> bool:
        return all(feed.drained for feed in self._feeds.values())

    @property
    def replaying(self) -> bool:
        return any(feed.replay_marks for feed in self._feeds.values())

    def note(self, batch: Batch) -> None:
        """Call it before the batch's samples reach the clock."""
        if not self._is_routed:
            return
        for value, written in zip(batch.values, batch.times, strict=True):
            if mark := mark_in(value):
                self._follow(mark, written)

    def _follow(self, mark: ProgressMark, written: float) -> None:
        if mark.topics != self._topics and sum(map(abs, mark.topics.values())) <= _MOST_PARTITIONS:
            self._topics = mark.topics
            listed = (
                Partition(name, n) for name, count in mark.topics.items() for n in range(count)
            )
            self._feeds = {at: self._feeds.get(at) or _Feed(written) for at in listed}
        was_silent = written - max((f.heard_at for f in self._feeds.values()), default=written)
        for feed in self._feeds.values():
            # While no router at all could write, none was lagging behind another.
            feed.heard_at += was_silent if was_silent > PATIENCE_SECONDS / 2 else 0
        for progress in mark.progress:
            if known := self._feeds.get(progress.source):
                self._advance(known, progress, written)
        for at, feed in self._feeds.items():
            if written - feed.heard_at > PATIENCE_SECONDS and feed.complete_until < math.inf:
                log.warning("no router reports on topic %s, partition %d; going on without", *at)
                feed.complete_until, feed.drained, feed.replay_marks = math.inf, True, 0

    def _advance(self, feed: _Feed, progress: Progress, written: float) -> None:
        feed.complete_until = progress.reached - self._lateness
        if progress.idle is not None:
            # The router has looked since its previous mark, and found nothing more.
            allowance = 0 if progress.idle > self._lateness else self._lateness
            feed.complete_until = max(feed.complete_until, feed.stream_time - allowance)
        feed.heard_at, feed.stream_time = written, self._clock.now
        feed.drained = progress.idle is not None
        feed.replay_marks = _REPLAY_MARKS if progress.replaying else max(feed.replay_marks - 1, 0)
