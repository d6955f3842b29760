"""Keeps a router's partitions level in time with each other, and with the other routers'.

An analyser waits for the slowest raw partition, and has room for only so many rows meanwhile.
"""

import math
from collections.abc import Container, Iterable, Mapping

from rootward.ingest.batch import Partition
from rootward.ingest.decoders.routed import Progress
from rootward.ingest.kafka.stalls import StallTimer

# An analyser has room for at least 100 rows.
LEAD_ROWS = 40


class WatermarkAlignment:
    """`lags` always has the unread records of each own partition, and `now` is the wall clock."""

    def __init__(self, step: float, reached: Mapping[Partition, float], now: float) -> None:
        self._lead = LEAD_ROWS * step
        self.reached = dict(reached)
        self._delivered_at = dict.fromkeys(reached, now)
        self._peers: dict[Partition, tuple[float, int]] = {}
        """Other routers' partitions that are behind, with the time and offset reached."""
        self._stalls = StallTimer()
        self._stalls.reset(reached, now)

    def delivered(self, source: Partition, sample_time: float | None, now: float) -> None:
        self._delivered_at[source] = now
        self._stalls.reset([source], now)
        self.reached[source] = sample_time or self.reached[source]

    def note_peers(self, behind: Iterable[tuple[Partition, float, int]], now: float) -> None:
        offsets = {at: offset for at, (_, offset) in self._peers.items()}
        self._peers = {at: (reached, offset) for at, reached, offset in behind}
        moved = (at for at, (_, offset) in self._peers.items() if offset != offsets.get(at))
        self._stalls.reset(moved, now)

    def to_pause(self, lags: Mapping[Partition, int], now: float) -> set[Partition]:
        furthest = min(self._behind(lags, now).values(), default=math.inf) + self._lead
        paused = {at for at, lag in lags.items() if lag and self.reached[at] > furthest}
        self._stalls.reset(paused, now)
        return paused

    def progress(
        self, lags: Mapping[Partition, int], now: float, replaying: Container[Partition]
    ) -> list[Progress]:
        """Of each own partition."""
        behind, found = self._behind(lags, now), []
        for at, lag in lags.items():
            idle = None if at in behind else now - self._delivered_at[at]
            is_stuck = bool(lag) and at not in behind
            found.append(Progress(at, self.reached[at], idle, at in replaying and not is_stuck))
        return found

    def _behind(self, lags: Mapping[Partition, int], now: float) -> dict[Partition, float]:
        """The time reached in each partition that is worth waiting for, whoever reads it."""
        unread = {at: self.reached[at] for at, lag in lags.items() if lag}
        unread |= {at: reached for at, (reached, _) in self._peers.items()}
        return {at: unread[at] for at in self._stalls.not_stuck(unread, now)}
