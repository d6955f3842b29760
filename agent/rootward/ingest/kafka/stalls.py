"""Tells a slow partition, which the others wait for, from a stuck one, which they don't."""

from collections.abc import Iterable

from rootward.ingest.batch import Partition

STUCK_SECONDS = 60.0


class StallTimer:
    """A partition is stuck when it has unread records but delivers none, as without a leader."""

    def __init__(self) -> None:
        self._waiting_since: dict[Partition, float] = {}

    def reset(self, partitions: Iterable[Partition], now: float) -> None:
        """For partitions that have delivered, or had no chance to."""
        self._waiting_since |= dict.fromkeys(partitions, now)

    def reset_all(self, now: float) -> None:
        self.reset(self._waiting_since, now)

    def not_stuck(self, unread: Iterable[Partition], now: float) -> list[Partition]:
        """Takes every partition with unread records. Any other starts afresh when it has some."""
        self._waiting_since = {at: self._waiting_since.get(at, now) for at in unread}
        return [at for at, since in self._waiting_since.items() if now - since < STUCK_SECONDS]
