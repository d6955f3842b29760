"""One turn of the poll loop: records from Kafka into the engine, and its jobs to the worker."""

import math
import time
from collections import Counter
from dataclasses import replace

import numpy as np

from rootward.config.schema import Config
from rootward.engine.engine import Engine
from rootward.ingest.batch import Partition
from rootward.ingest.intake import Intake
from rootward.ingest.kafka.pacing import SETTLE_SECONDS, Pacer
from rootward.ingest.kafka.source import KafkaSource
from rootward.model.status import InputStatus
from rootward.runtime.live.alert_queue import AlertQueue
from rootward.runtime.live.worker import Worker
from rootward.runtime.routing.upstream import Upstream

_POLL_SECONDS = 0.25
_CLOCK_CHECK_SECONDS = 10


class PollLoop:
    def __init__(self, config: Config, engine: Engine, source: KafkaSource, worker: Worker) -> None:
        self._engine, self._store, self._source, self._worker = engine, engine.store, source, worker
        self._intake = Intake(config, engine.table, engine.dropped)
        self._lateness = config.lateness_seconds
        self._pacer = Pacer(self._lateness)
        self._upstream = Upstream(config, engine.store.clock)
        self._silence_seconds = self._lateness + 4 * config.step
        self._heard_at = time.monotonic()
        self._clocks_checked = (-math.inf, -math.inf)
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
            self._engine.accept(samples)
            median = float(np.median(samples.times)) if samples.size else None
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
            jobs = self._engine.close_row(np.finfo(float).max if overfull else watermark)
            if jobs is None:
                return
            for job in jobs:
                self._worker.submit(job)

    def _check_clocks(self, now: float) -> None:
        checked_at, stream_time = self._clocks_checked
        moved_on = self._store.clock.now > stream_time + self._lateness
        caught_up = self._pacer.caught_up and self._upstream.caught_up
        if caught_up and moved_on and now > checked_at + _CLOCK_CHECK_SECONDS:
            self._clocks_checked = now, self._store.clock.now
            self._store.drop_wrong_clocks()

    def _describe(self) -> InputStatus:
        lags: Counter[str] = Counter()
        for partition, lag in self._source.lags.items():
            lags[partition.topic] += lag
        return replace(
            self._engine.status(),
            connected=self._source.connected,
            kafka_errors=self._source.errors,
            lags=dict(lags),
            records=self._intake.records,
            alerts=dict(self.alerts.counts),
        )

    def status(self) -> InputStatus:
        """Safe to call from any thread. Silent input is no data, and never health."""
        status, silence = self._status, time.monotonic() - self._heard_at
        if silence > self._silence_seconds:
            status = replace(status, slos=tuple(slo.without_data() for slo in status.slos))
        return replace(status, silent_seconds=silence)
