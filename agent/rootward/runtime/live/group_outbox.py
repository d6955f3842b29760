"""A replica's outbox: silent while its ownership is in doubt, and handed over sink by sink."""

import threading
import zlib
from collections import deque
from collections.abc import Callable, Collection, Mapping, Sequence

from rootward.model.verdict import Verdict
from rootward.publish.delivery.outbox import Outbox
from rootward.publish.delivery.sink import Sink
from rootward.publish.delivery.sink_queue import MOST_WAITING

# They travel with a committed offset, where a broker allows 4,096 bytes.
MOST_RECEIPTS = 240

Receipts = Mapping[str, int]
"""The revision that each sink has of each open incident, under a short hash of the two."""


class GroupOutbox(Outbox):
    def __init__(self, sinks: Sequence[Sink], is_owner: Callable[[], bool]) -> None:
        super().__init__(sinks)
        self._is_owner, self._lock = is_owner, threading.Lock()
        self._parked = {sender: deque[Verdict](maxlen=MOST_WAITING) for sender in self._senders}

    def add(self, verdict: Verdict) -> None:
        with self._lock:
            for parked in self._parked.values():
                parked.append(verdict)
        self.follow_ownership()

    def follow_ownership(self) -> None:
        """Passes the parked verdicts on, or parks those that are waiting."""
        with self._lock:
            is_owner = self._is_owner()
            for sender, parked in self._parked.items():
                if is_owner:
                    while parked:
                        sender.add(parked.popleft())
                    continue
                with sender.queue() as queue:
                    parked.extendleft(entry.verdict for entry in reversed(queue.waiting))
                    queue.waiting = []

    def receipts(self, ids: Collection[str]) -> Receipts:
        found = []
        for sender in self._senders:
            with sender.queue() as queue:
                firing = [verdict for verdict in queue.firing() if verdict.id in ids]
            found += [(not sender.sink.pages, _key(sender.sink, v.id), v.revision) for v in firing]
        return {key: revision for _, key, revision in sorted(found)[:MOST_RECEIPTS]}

    def take_over(self, incidents: Sequence[Sequence[Verdict]], receipts: Receipts) -> None:
        """Takes each incident's revisions, and owes each sink only what it hasn't had."""
        with self._lock:
            for sender in (sender for sender in self._senders if sender.sink.remembers):
                announced = []
                for revisions in incidents:
                    last = revisions[-1]
                    received = receipts.get(_key(sender.sink, last.id), 0)
                    had = [v for v in revisions if v.revision <= received and v.state == "firing"]
                    announced += had[-1:]
                    is_owed = had[-1] is not last if had else last.state == "firing"
                    if is_owed:
                        self._parked[sender].append(last)
                self.adopt({sender.sink.name: announced})

    def release(self, ids: Collection[str]) -> None:
        with self._lock:
            for parked in self._parked.values():
                kept = [verdict for verdict in parked if verdict.id not in ids]
                parked.clear()
                parked.extend(kept)
            super().release(ids)


def _key(sink: Sink, incident: str) -> str:
    return f"{zlib.crc32(f'{sink.name} {incident}'.encode()):08x}"
