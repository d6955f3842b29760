"""The thread that serves one sink, and the retry policy that all of them follow."""

import logging
import math
import random
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial

from rootward.model.status import SinkStatus
from rootward.model.verdict import Verdict
from rootward.publish.delivery.ledger import Ledger, SavedSink
from rootward.publish.delivery.sink import DeliveryError, Sent, Sink, problem_in
from rootward.throttle import Throttle

log = logging.getLogger(__name__)

FIRST_WAIT_SECONDS, LONGEST_WAIT_SECONDS = 0.5, 15.0
LONGEST_RETRY_AFTER_SECONDS = 300.0
FIRST_REFRESH_SECONDS = 5.0
_MOST_GATHERINGS = 5


class Lane:
    def __init__(self, sink: Sink, saved: SavedSink) -> None:
        self.sink = sink
        now = time.monotonic()
        self._ledger = Ledger(sink, saved, now)
        self._changed = threading.Condition()
        self._held = self._draining = self._closed = False
        self._failures = 0
        self._backoff, self._retry_at = FIRST_WAIT_SECONDS, now
        self._refresh_at = now + FIRST_REFRESH_SECONDS
        self._throttle = Throttle()
        threading.Thread(target=self._run, name=f"sink-{sink.name}", daemon=True).start()

    @contextmanager
    def ledger(self) -> Iterator[Ledger]:
        """The lock is never held during I/O, so this does not wait for the sink."""
        with self._changed:
            yield self._ledger
            self._changed.notify_all()

    def add(self, verdict: Verdict) -> None:
        with self.ledger() as ledger:
            before = ledger.given_up
            ledger.add(verdict, time.monotonic(), self._held)
            if ledger.given_up > before and self._throttle.allows("full"):
                log.error("too many verdicts wait for %s: dropping the oldest", self.sink.name)

    def hold(self, held: bool) -> None:
        with self.ledger():
            self._held = held and self.sink.pages

    def hurry(self, draining: bool) -> None:
        with self.ledger():
            self._draining = draining

    def close(self) -> None:
        with self.ledger():
            self._closed = True

    def wait_until_empty(self, seconds: float) -> bool:
        with self._changed:
            self._changed.wait_for(lambda: self._held or not self._ledger.waiting, seconds)
            return not self._ledger.waiting

    def status(self) -> SinkStatus:
        with self._changed:
            ledger = self._ledger
            counts = len(ledger.waiting), ledger.delivered, self._failures, ledger.given_up
        return SinkStatus(self.sink.name, *counts)

    def _run(self) -> None:
        while attempt := self._next_attempt():
            attempt()

    def _next_attempt(self) -> Callable[[], None] | None:
        with self._changed:
            while not self._closed:
                send_at, refresh_at, now = self._send_time(), self._refresh_time(), time.monotonic()
                if send_at <= now:
                    return partial(self._send, *self._ledger.begin_attempt())
                if refresh_at <= now:
                    return partial(self._refresh, self._ledger.firing())
                self._changed.wait(min(send_at - now, refresh_at - now, threading.TIMEOUT_MAX))
        return None

    def _send_time(self) -> float:
        waiting, gather = self._ledger.waiting, 0 if self._draining else self.sink.gather_seconds
        if self._held or not waiting:
            return math.inf
        # Analyses end one by one, so wait for a pause, but not for ever.
        gathered = min(waiting[-1].since + gather, waiting[0].since + _MOST_GATHERINGS * gather)
        return max(gathered, self._retry_at)

    def _refresh_time(self) -> float:
        if self._held or math.isinf(self.sink.refresh_seconds) or not self._ledger.firing():
            return math.inf
        return max(self._refresh_at, self._retry_at)

    def _send(self, waiting: Sequence[Verdict], sent: Mapping[str, Sent]) -> None:
        parcel = None
        try:
            parcel = self.sink.pack(waiting, sent)
            records = parcel.send() or parcel.records
        except Exception as error:
            self._failed(parcel.verdicts if parcel else waiting[:1], error)
            return
        with self.ledger() as ledger:
            ledger.end_attempt(parcel.verdicts, records)
        self._backoff = FIRST_WAIT_SECONDS

    def _refresh(self, firing: Sequence[Verdict]) -> None:
        try:
            self.sink.refresh(firing)
        except Exception as error:
            self._failed((), error)
            return
        self._refresh_at = time.monotonic() + self.sink.refresh_seconds
        self._backoff = FIRST_WAIT_SECONDS

    def _failed(self, verdicts: Sequence[Verdict], error: Exception) -> None:
        if isinstance(error, DeliveryError):
            failure = error
        else:
            # Probably a fault in this one message, which must not hold up later pages.
            failure = DeliveryError(problem_in(error), permanent=self.sink.pages)
        now = time.monotonic()
        with self.ledger() as ledger:
            self._failures += 1
            ledger.end_attempt()
            stale = [v for v, since in ledger.waiting if now - since > self.sink.patience_seconds]
            lost = verdicts if failure.permanent else stale
            ledger.give_up(lost)
            # The jitter keeps replicas from retrying in step.
            wait = self._backoff * random.uniform(0.75, 1)
            self._retry_at = now + max(wait, min(failure.retry_after, LONGEST_RETRY_AFTER_SECONDS))
            if not (failure.permanent and lost):
                self._backoff = min(2 * self._backoff, LONGEST_WAIT_SECONDS)
        if lost:
            log.error("gave up %d verdicts for %s: %s", len(lost), self.sink.name, failure)
        elif self._throttle.allows():
            log.warning("cannot deliver to %s, and will retry: %s", self.sink.name, failure)
