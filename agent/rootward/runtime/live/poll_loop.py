"""One turn of the poll loop: records from Kafka into the engine, and its jobs to the worker."""

import math
import time
from collections import Counter
from collections.abc import Hashable
from dataclasses import replace

import numpy as np

from rootward.baseline.clock import PATIENT_ROUNDS, UNORDERED
from rootward.config.schema import Config
from rootward.engine.engine import FORCED, Engine
from rootward.ingest.batch import Partition
from rootward.ingest.intake import Intake
from rootward.ingest.kafka.pacing import SETTLE_SECONDS, Pacer
from rootward.ingest.kafka.source import KafkaSource
from rootward.ingest.kafka.stalls import STUCK_SECONDS
from rootward.model.status import InputStatus
from rootward.runtime.live.alert_queue import AlertQueue
from rootward.runtime.live.blind_spots import BlindSpots
from rootward.runtime.live.topic_tally import TopicTally
from rootward.runtime.live.worker import Worker
from rootward.runtime.routing.upstream import Upstream

_POLL_SECONDS = 0.25
# However fast series come and go, this keeps taking stock of them near a hundredth of the time.
_SERIES_COUNTED_A_SECOND = 4000


class PollLoop:
    def __init__(self, config: Config, engine: Engine, source: KafkaSource, worker: Worker) -> None:
        self._engine, self._store, self._source, self._worker = engine, engine.store, source, worker
        self._intake = Intake(config, engine.table, engine.dropped)
        self._tally = TopicTally(config.kafka, source, self._intake)
        self._lateness = config.lateness_seconds
        self._pacer = Pacer(self._lateness)
        self._upstream = Upstream(config, engine.store.clock)
        self._blind_spots = BlindSpots()
        self._heard_at = self._closed_at = time.monotonic()
        self._next_clock_check = self._next_stocktaking = -math.inf
        self._backlog_ends: dict[Partition, int] | None = None
        """Where the partitions ended when the connection was made."""
        self._behind_at = -math.inf
        self.alerts = AlertQueue(config, engine)
        self.catching_up = False
        self._status = self._describe()

    def turn(self) -> None:
        paused = []
        if not self._worker.has_room:
            paused = list(self._source.lags)
        elif self._store.grid.waiting > self._room:
            paused = self._pacer.all_but_slowest()
        batches = self._source.poll(_POLL_SECONDS, paused)
        self._note_backlog()
        for batch in batches:
            self._upstream.note(batch)
            samples = self._intake.samples(batch)
            self._tally.count(batch, samples)
            self._engine.accept(samples, self._order_of(batch.source))
            times = samples.times - self._store.clock.offsets[samples.series]
            median = float(np.median(times)) if samples.size else None
            self._pacer.delivered(batch.source, median, time.monotonic())
            if samples.size:
                self._heard_at = time.monotonic()

        now = time.monotonic()
        if paused or not self._source.connected:
            self._pacer.interrupted(now)
        watermark = self._pacer.watermark(self._store.clock.now, self._source.lags, now)
        last = self._store.grid.end_of_row(self._store.clock.now)
        self._close_rows(min(watermark, last, self._upstream.limit))
        self._check_clocks(now)
        silent = now - self._heard_at > self._lateness
        for job in self.alerts.jobs(now, catching_up=self.catching_up, silent=silent):
            self._worker.submit(job)
        self._status = self._describe()
        if not self.catching_up:
            self._blind_spots.log(self.status().slos, now)

    def _order_of(self, source: Partition) -> Hashable:
        """Which other samples were sent at about the same time as those of a batch."""
        if not self._upstream.caught_up or self._upstream.replaying:
            return UNORDERED
        return source if self.catching_up or self._pacer.in_backlog else None

    def _note_backlog(self) -> None:
        """Catching up lasts until what was waiting at connection has been read and analysed."""
        source, now = self._source, time.monotonic()
        if not source.connected:
            self._backlog_ends, self.catching_up = None, False
            return
        if not self._backlog_ends:
            self._backlog_ends = {at: source.positions[at] + lag for at, lag in source.lags.items()}
            self.catching_up = any(source.lags.values())
            self._behind_at = now
        unread = any(source.positions[at] < end for at, end in self._backlog_ends.items())
        if (unread and not self._pacer.caught_up) or self._worker.waiting:
            self._behind_at = now
        if self._upstream.replaying:
            self.catching_up, self._behind_at = True, now
        self.catching_up &= now - self._behind_at < SETTLE_SECONDS + 4 * _POLL_SECONDS

    @property
    def _room(self) -> int:
        """How many samples may wait for their rows."""
        return 250_000 + 10 * len(self._engine.table)

    def _close_rows(self, watermark: float) -> None:
        while self._worker.has_room:
            # If the stream's time is stuck, closing early is better than running out of memory.
            overfull = self._store.grid.waiting > 10 * self._room
            jobs = self._engine.close_row(FORCED if overfull else watermark)
            if jobs is None:
                return
            self._closed_at = time.monotonic()
            for job in jobs:
                self._worker.submit(job)

    def _check_clocks(self, now: float) -> None:
        if not (self._pacer.caught_up and self._upstream.caught_up and self._source.connected):
            return
        if now >= self._next_clock_check and self._worker.has_room:
            self._next_clock_check = now + SETTLE_SECONDS
            for job in self._engine.check_clocks(time.time()):
                self._worker.submit(job)

    def _describe(self) -> InputStatus:
        lags: Counter[str] = Counter()
        for partition, lag in self._source.lags.items():
            lags[partition.topic] += lag
        return replace(
            self._engine_status(),
            connected=self._source.connected,
            kafka_errors=self._source.errors,
            kafka_error=None if self._source.connected else self._source.last_error or None,
            topics=self._tally.statuses(),
            lags=dict(lags),
            unreadable=self._source.unreadable,
            records=self._intake.records,
            alerts=dict(self.alerts.counts),
        )

    def _engine_status(self) -> InputStatus:
        now = time.monotonic()
        if is_due := now >= self._next_stocktaking:
            self._next_stocktaking = now + len(self._engine.table) / _SERIES_COUNTED_A_SECOND
        return self._engine.status(take_stock=is_due)

    def status(self) -> InputStatus:
        """Safe to call from any thread. Silent input is no data, and never health."""
        status, now, step = self._status, time.monotonic(), self._store.step
        silence, patience = now - self._heard_at, self._lateness + 4 * step
        if silence > patience:
            status = replace(
                status, slos=tuple(slo.without_data("no_input") for slo in status.slos)
            )
        elif now - self._closed_at > patience + max(PATIENT_ROUNDS * step, STUCK_SECONDS):
            # Samples arrive, but none of them moves the stream's time on.
            stale = (slo.without_data(slo.unjudged or "no_samples") for slo in status.slos)
            status = replace(status, slos=tuple(stale))
        return replace(status, silent_seconds=silence)
