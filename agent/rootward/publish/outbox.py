"""Delivers verdicts to every sink at its own pace, under one retry policy."""

import logging
import threading
import time
from collections import deque
from collections.abc import Sequence
from typing import Protocol

from rootward.status import SinkStatus
from rootward.throttle import Throttle
from rootward.verdict import Verdict

log = logging.getLogger(__name__)

MOST_WAITING = 1000
_FIRST_WAIT_SECONDS, _LONGEST_WAIT_SECONDS = 0.5, 15.0


class DeliveryError(Exception):
    """Its message is logged, so it must hold no secret."""


class Sink(Protocol):
    name: str

    def send(self, verdict: Verdict) -> None:
        """Returns once the verdict is delivered, or raises `DeliveryError`."""


class _Lane:
    def __init__(self, sink: Sink) -> None:
        self._sink = sink
        self._waiting: deque[Verdict] = deque()
        self._changed = threading.Condition()
        self._delivered = self._failures = self._given_up = 0
        self._throttle = Throttle()
        threading.Thread(target=self._run, name=f"sink-{sink.name}", daemon=True).start()

    def add(self, verdict: Verdict) -> None:
        with self._changed:
            if len(self._waiting) >= MOST_WAITING:
                # The first may be on its way right now.
                del self._waiting[1]
                self._given_up += 1
            self._waiting.append(verdict)
            self._changed.notify_all()

    def _run(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting)
            self._deliver(self._waiting[0])
            with self._changed:
                self._waiting.popleft()
                self._delivered += 1
                self._changed.notify_all()

    def _deliver(self, verdict: Verdict) -> None:
        wait = _FIRST_WAIT_SECONDS
        while True:
            try:
                return self._sink.send(verdict)
            except Exception as error:
                self._failures += 1
                if self._throttle.allows():
                    problem = error if isinstance(error, DeliveryError) else type(error).__name__
                    log.warning(
                        "cannot deliver to %s, and will retry: %s", self._sink.name, problem
                    )
            time.sleep(wait)
            wait = min(2 * wait, _LONGEST_WAIT_SECONDS)

    def wait_until_empty(self, seconds: float) -> bool:
        with self._changed:
            return self._changed.wait_for(lambda: not self._waiting, seconds)

    def status(self) -> SinkStatus:
        return SinkStatus(
            self._sink.name, len(self._waiting), self._delivered, self._failures, self._given_up
        )


class Outbox:
    def __init__(self, sinks: Sequence[Sink]) -> None:
        self._lanes = [_Lane(sink) for sink in sinks]

    def add(self, verdict: Verdict) -> None:
        for lane in self._lanes:
            lane.add(verdict)

    def drain(self, seconds: float) -> bool:
        """Waits for everything to be delivered, and says whether it was."""
        deadline = time.monotonic() + seconds
        return all(lane.wait_until_empty(deadline - time.monotonic()) for lane in self._lanes)

    def status(self) -> tuple[SinkStatus, ...]:
        return tuple(lane.status() for lane in self._lanes)
