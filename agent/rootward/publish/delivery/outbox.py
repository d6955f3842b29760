"""Delivers verdicts to every sink at its own pace. No method but `drain` waits for a sink."""

import time
from collections.abc import Collection, Mapping, Sequence

from msgspec import Struct

from rootward.model.status import SinkStatus
from rootward.model.verdict import Verdict
from rootward.publish.delivery.lane import Lane
from rootward.publish.delivery.ledger import SavedSink
from rootward.publish.delivery.sink import Sink


class SavedOutbox(Struct, frozen=True, kw_only=True):
    sinks: dict[str, SavedSink] = {}


class Outbox:
    def __init__(self, sinks: Sequence[Sink], saved: SavedOutbox | None = None) -> None:
        known = saved.sinks if saved else {}
        self._lanes = [Lane(sink, known.get(sink.name, SavedSink())) for sink in sinks]

    def add(self, verdict: Verdict) -> None:
        for lane in self._lanes:
            lane.add(verdict)

    def hold(self, held: bool) -> None:
        """While held, nobody is paged; an incident that also ends meanwhile never pages."""
        for lane in self._lanes:
            lane.hold(held)

    def adopt(self, announced: Mapping[str, Sequence[Verdict]]) -> None:
        """Takes over the open incidents that another replica has sent to each named sink."""
        for lane in self._lanes:
            with lane.ledger() as ledger:
                ledger.adopt(announced.get(lane.sink.name, ()))

    def release(self, ids: Collection[str]) -> None:
        """Forgets open incidents without resolving them."""
        for lane in self._lanes:
            with lane.ledger() as ledger:
                ledger.release(ids)

    def drain(self, seconds: float) -> bool:
        """Sends what is gathering, waits for it all to go out, and says whether it has."""
        deadline = time.monotonic() + seconds
        for lane in self._lanes:
            lane.hurry(True)
        emptied = [lane.wait_until_empty(deadline - time.monotonic()) for lane in self._lanes]
        for lane in self._lanes:
            lane.hurry(False)
        return all(emptied)

    def close(self) -> None:
        """Ends the threads, each after its current attempt. What is unsent stays in `saved`."""
        for lane in self._lanes:
            lane.close()

    def saved(self) -> SavedOutbox:
        sinks = {}
        for lane in self._lanes:
            with lane.ledger() as ledger:
                sinks[lane.sink.name] = ledger.saved()
        return SavedOutbox(sinks=sinks)

    def status(self) -> tuple[SinkStatus, ...]:
        return tuple(lane.status() for lane in self._lanes)
