"""Keeps a router's partitions level in time with each other, and with the other routers'.

An analyser waits for the slowest raw partition, and has room for only so many rows meanwhile.
"""

import math
from collections.abc import Iterable, Mapping

from rootward.ingest.batch import Partition
from rootward.ingest.decoders.routed import Progress

# An analyser has room for at least 100 rows.
LEAD_ROWS = 40
# A partition that has unread records but delivers none, say for want of a leader, stops counting.
STUCK_SECONDS = 60.0


class WatermarkAlignment:
    """`lags` always has the unread records of each own partition, and `now` is the wall clock."""

    def __init__(self, step: float, reached: Mapping[Partition, float], now: float) -> None:
        self._lead = LEAD_ROWS * step
        self.reached = dict(reached)
        self._delivered_at = dict.fromkeys(reached, now)
        self._waiting_since = dict.fromkeys(reached, now)
        self._peers: dict[Partition, tuple[float, int, float]] = {}
        """Other routers' partitions that are behind: time reached, offset, and since when."""

    def delivered(self, source: Partition, sample_time: float | None, now: float) -> None:
        self._delivered_at[source] = self._waiting_since[source] = now
        self.reached[source] = sample_time or self.reached[source]

    def note_peers(self, behind: Iterable[tuple[Partition, float, int]], now: float) -> None:
        known, self._peers = self._peers, {}
        for at, reached, offset in behind:
            unmoved = at in known and known[at][1] == offset
            self._peers[at] = reached, offset, known[at][2] if unmoved else now

    def to_pause(self, lags: Mapping[Partition, int], now: float) -> set[Partition]:
        behind = [self.reached[at] for at in lags if self._is_behind(at, lags, now)]
        peers = [time for time, _, since in self._peers.values() if now - since < STUCK_SECONDS]
        furthest = min((*behind, *peers), default=math.inf) + self._lead
        paused = {at for at, lag in lags.items() if lag and self.reached[at] > furthest}
        self._waiting_since |= {at: now for at, lag in lags.items() if at in paused or not lag}
        return paused

    def progress(
        self, at: Partition, lags: Mapping[Partition, int], now: float, *, replaying: bool
    ) -> Progress:
        if self._is_behind(at, lags, now):
            return Progress(at, self.reached[at], None, replaying)
        idle = now - self._delivered_at[at]
        return Progress(at, self.reached[at], idle, replaying and not lags[at])

    def _is_behind(self, at: Partition, lags: Mapping[Partition, int], now: float) -> bool:
        return bool(lags[at]) and now - self._waiting_since[at] < STUCK_SECONDS
