"""The poll loop: moves records from Kafka into the engine, and its jobs to the worker."""

import math
import time
from collections import Counter
from dataclasses import replace

import numpy as np

from rootward.config.schema import Config
from rootward.engine import Engine
from rootward.ingest.intake import Intake
from rootward.ingest.kafka.pacing import Pacer
from rootward.ingest.kafka.source import KafkaSource
from rootward.status import InputStatus
from rootward.worker import Worker

_POLL_SECONDS = 0.5
_CLOCK_CHECK_SECONDS = 10


class Pump:
    def __init__(self, config: Config, worker: Worker) -> None:
        self._worker = worker
        self._engine = Engine(config)
        self._intake = Intake(config, self._engine.table, self._engine.dropped)
        self._lateness = config.lateness_seconds
        self._source = KafkaSource(
            config.kafka, config.baseline_rows * config.step, self._engine.dropped
        )
        self._pacer = Pacer(self._lateness)
        self._silence_seconds = self._lateness + 4 * config.step
        self._heard_at = time.monotonic()
        self._clocks_checked = (-math.inf, -math.inf)
        self._status = self._describe()

    def turn(self) -> None:
        engine, pacer = self._engine, self._pacer
        paused = []
        if not self._worker.has_room:
            paused = list(self._source.lags)
        elif engine.grid.waiting > self._room:
            paused = pacer.all_but_slowest()
        for batch in self._source.poll(_POLL_SECONDS, paused):
            samples = self._intake.samples(batch)
            engine.accept(samples)
            median = float(np.median(samples.times)) if samples.size else None
            pacer.delivered(batch.source, median, time.monotonic())
            if samples.size:
                self._heard_at = time.monotonic()

        now = time.monotonic()
        if paused or not self._source.connected:
            pacer.interrupted(now)
        self._close_rows(pacer.watermark(engine.clock.now, self._source.lags, now))
        self._check_clocks(now)
        self._status = self._describe()

    @property
    def _room(self) -> int:
        """How many samples may wait for their rows."""
        return 250_000 + 10 * len(self._engine.table)

    def _close_rows(self, watermark: float) -> None:
        while self._worker.has_room:
            # If the stream's time is stuck, closing early is better than running out of memory.
            overfull = self._engine.grid.waiting > 10 * self._room
            jobs = self._engine.close_row(np.finfo(float).max if overfull else watermark)
            if jobs is None:
                return
            for job in jobs:
                self._worker.submit(job)

    def _check_clocks(self, now: float) -> None:
        checked_at, stream_time = self._clocks_checked
        moved_on = self._engine.clock.now > stream_time + self._lateness
        if self._pacer.caught_up and moved_on and now > checked_at + _CLOCK_CHECK_SECONDS:
            self._clocks_checked = now, self._engine.clock.now
            self._engine.drop_wrong_clocks()

    def _describe(self) -> InputStatus:
        engine = self._engine
        lags: Counter[str] = Counter()
        for partition, lag in self._source.lags.items():
            lags[partition.topic] += lag
        return InputStatus(
            connected=self._source.connected,
            kafka_errors=self._source.errors,
            lags=dict(lags),
            records=self._intake.records,
            samples=engine.accepted,
            dropped=dict(engine.dropped),
            series=len(engine.table),
            history_seconds=len(engine.ring) * engine.grid.step,
            row_time=None if engine.grid.closed is None else engine.grid.closed * engine.grid.step,
            slos=tuple(watch.status() for watch in engine.watches),
        )

    def status(self) -> InputStatus:
        """Safe to call from any thread. Silent input is no data, and never health."""
        status, silence = self._status, time.monotonic() - self._heard_at
        if silence > self._silence_seconds:
            status = replace(status, slos=tuple(slo.without_data() for slo in status.slos))
        return replace(status, silent_seconds=silence)

    def close(self) -> None:
        self._source.close()
