"""Small incidents whose causes are known."""

import numpy as np

from rootward.baseline.window import Window
from rootward.diagnose.pipeline import diagnose
from rootward.topology.topology import series_of

STEP = 15.0
OUTCOME = "web/latency"


class Incident:
    """Columns of noise around a level. Those with a `step` move by it once the incident starts."""

    def __init__(self, seed=0, normal_rows=120, incident_rows=8):
        self.rng = np.random.default_rng(seed)
        self.normal_rows = normal_rows
        self.during = np.arange(normal_rows + incident_rows) >= normal_rows
        self.columns = {}
        self.add(OUTCOME, step=20)

    def noise(self):
        return self.rng.normal(size=len(self.during))

    def add(self, name, step=0.0, level=20.0):
        self.columns[name] = level + self.noise() + step * self.during
        return self.columns[name]

    def add_quiet(self, count):
        metrics = ("cpu", "latency", "requests", "errors", "value")
        for i in range(count):
            self.add(f"quiet{i // 5}/{metrics[i % 5]}")

    def window(self):
        series = [series_of(name) for name in self.columns]
        times = STEP * np.arange(len(self.during))
        return Window.of(times, series, np.array(list(self.columns.values())))

    def diagnose(self, **options):
        options.setdefault("start", STEP * self.normal_rows)
        return diagnose(self.window(), OUTCOME, **options)


def services(diagnosis):
    return [entry.service for entry in diagnosis.ranking]


def roles(diagnosis):
    return {entry.service: entry.role for entry in diagnosis.ranking}
