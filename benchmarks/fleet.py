"""A made-up fleet of any size, as records and as an agent's saved state."""

import json
from datetime import UTC, datetime

import numpy as np

from rootward.baseline.samples import Samples
from rootward.engine.engine import Engine
from rootward.publish.delivery.outbox import Outbox
from rootward.runtime.state.archive import write_snapshot
from rootward.runtime.state.saved import SavedShard, Snapshot
from tests.support.streams import ERROR_SLO, LATENCY_SLO, T, config

SETTINGS = {"slos": [LATENCY_SLO, ERROR_SLO]}
STEP, CULPRIT = 15, "service-3"
_GAUGES = ("disk_wait_seconds", "memory_bytes", "queue_depth", "threads", "request_seconds")
_COUNTERS = (
    "cpu_seconds_total",
    "requests_total",
    "sent_bytes_total",
    "gc_seconds_total",
    "jobs_total",
)


class Fleet:
    """Services of five pods with ten metrics each, half of them counters."""

    def __init__(self, series, seed=0):
        self.series = [("request_seconds", {"service": "web"})]
        self.series.append(("requests_total", {"service": "web", "code": "200"}))
        for n in range(series - 2):
            service = f"service-{n // 50}"
            labels = {"service": service, "pod": f"{service}-{n // 10 % 5}"}
            self.series.append(((_GAUGES + _COUNTERS)[n % 10], labels))
        self._rng, self._totals, self.row = np.random.default_rng(seed), np.zeros(series), 0
        self._levels = self._rng.lognormal(0, 2, series)
        self._levels[0] = 0.1
        self._counter = np.array([name in _COUNTERS for name, _ in self.series])
        self._faulty = np.array(
            [(name, own["service"]) == (_GAUGES[0], CULPRIT) for name, own in self.series]
        )
        self._faulty[0] = True
        self._heads = [
            json.dumps({"labels": {"__name__": name, **own}, "name": name}, separators=",:")[:-1]
            for name, own in self.series
        ]

    def _values(self, fault):
        self.row += 1
        values = self._levels * self._rng.normal(1, 0.05, len(self.series))
        values[self._faulty] *= 6 if fault else 1
        self._totals += values * STEP
        return np.where(self._counter, self._totals, values)

    def records(self, rows, fault=False):
        for _ in range(rows):
            values = self._values(fault).tolist()
            stamp = f"{datetime.fromtimestamp(T + STEP * self.row, UTC):%Y-%m-%dT%H:%M:%SZ}"
            for head, value in zip(self._heads, values, strict=True):
                yield f'{head},"timestamp":"{stamp}","value":"{value:.6f}"}}'.encode()

    def save_history(self, folder, rows):
        """Writes the snapshot of an agent that has already seen this many rows."""
        engine = Engine(config(**SETTINGS))
        positions = np.array([engine.table.position(*one) for one in self.series])
        for _ in range(rows):
            values = self._values(fault=False)
            times = np.full(len(values), float(T + STEP * self.row))
            engine.accept(Samples(positions, times, values, times * np.nan))
            engine.close_row(times[0])
        folder.mkdir(parents=True, exist_ok=True)
        snapshot = Snapshot(SavedShard(engine.saved()), Outbox([]).saved())
        write_snapshot(folder / "snapshot.npz", snapshot)
