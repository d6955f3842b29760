"""Delivers verdicts to every sink at its own pace. No method but `drain` waits for a sink."""

import time
from collections.abc import Collection, Mapping, Sequence

from msgspec import Struct

from rootward.model.status import SinkStatus
from rootward.model.verdict import Verdict
from rootward.publish.delivery.sender import Sender
from rootward.publish.delivery.sink import Sink
from rootward.publish.delivery.sink_queue import SavedSink


class SavedOutbox(Struct, frozen=True, kw_only=True):
    sinks: dict[str, SavedSink] = {}


class Outbox:
    def __init__(self, sinks: Sequence[Sink], saved: SavedOutbox | None = None) -> None:
        known = saved.sinks if saved else {}
        self._senders = [Sender(sink, known.get(sink.name, SavedSink())) for sink in sinks]

    def add(self, verdict: Verdict) -> None:
        for sender in self._senders:
            sender.add(verdict)

    def hold(self, held: bool) -> None:
        """While held, nobody is paged; an incident that also ends meanwhile never pages."""
        for sender in self._senders:
            sender.hold(held)

    def adopt(self, announced: Mapping[str, Sequence[Verdict]]) -> None:
        """Takes over the open incidents that another replica has sent to each named sink."""
        for sender in self._senders:
            with sender.queue() as queue:
                queue.adopt(announced.get(sender.sink.name, ()))

    def release(self, ids: Collection[str]) -> None:
        """Forgets open incidents without resolving them."""
        for sender in self._senders:
            with sender.queue() as queue:
                queue.release(ids)

    def drain(self, seconds: float) -> bool:
        """Sends what is gathering, waits for it all to go out, and says whether it has."""
        deadline = time.monotonic() + seconds
        for sender in self._senders:
            sender.hurry(True)
        emptied = [sender.wait_until_empty(deadline - time.monotonic()) for sender in self._senders]
        for sender in self._senders:
            sender.hurry(False)
        return all(emptied)

    def close(self) -> None:
        """Ends the threads, each after its current attempt. What is unsent stays in `saved`."""
        for sender in self._senders:
            sender.close()

    def saved(self) -> SavedOutbox:
        sinks = {}
        for sender in self._senders:
            with sender.queue() as queue:
                sinks[sender.sink.name] = queue.saved()
        return SavedOutbox(sinks=sinks)

    def status(self) -> tuple[SinkStatus, ...]:
        return tuple(sender.status() for sender in self._senders)
