"""Small incidents whose causes are known."""

import numpy as np
from msgspec.structs import replace

from rootward.baseline.window import Window
from rootward.diagnose.pipeline import diagnose
from rootward.model.naming import Naming, labels_of
from rootward.model.series import MetricType
from rootward.topology.topology import read_together, series_of

STEP = 15.0
OUTCOME = "web/latency"
CALLS = (("web", "api"), ("api", "db"), ("web", "search"))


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

    def scale(self, name, level, factor=1.0, noise=0.03):
        """A column with noise in proportion, which the incident multiplies by `factor`."""
        self.columns[name] = self.varying(level, noise) * np.where(self.during, factor, 1)
        return self.columns[name]

    def varying(self, level, noise=0.03):
        return level * (1 + noise * self.noise())

    def switch(self, name, before, after):
        self.columns[name] = np.where(self.during, float(after), before)
        return self.columns[name]

    def series(self):
        return [series_of(name) for name in self.columns]

    def window(self):
        series = [*map(typed, self.series())]
        times = STEP * np.arange(len(self.during))
        return Window.of(times, series, np.array(list(self.columns.values())))

    def diagnose(self, **options):
        options.setdefault("start", STEP * self.normal_rows)
        return diagnose(self.window(), OUTCOME, **options)


class System(Incident):
    """Services with a latency, requests and CPU each. A caller waits for its callees.

    By service, `delay` adds seconds to its own 0.02 and `load` multiplies its requests once the
    incident starts. `fan_out` is how often it is called for each request of its caller. Labelled
    columns are read together.
    """

    def __init__(self, delay=None, load=None, fan_out=None, calls=CALLS, **rows):
        super().__init__(**rows)
        self.calls = calls
        self._delay, self._load, self._fan_out = delay or {}, load or {}, fan_out or {}
        self._serve("web", self.varying(100, 0.05))

    def _serve(self, service, requests):
        requests = requests * np.where(self.during, self._load.get(service, 1), 1)
        self.columns[f"{service}/requests"] = requests * self.varying(1, 0.01)
        self.columns[f"{service}/cpu"] = requests * self.varying(0.002)
        latency = self.varying(0.02) + self.varying(self._delay.get(service, 0)) * self.during
        for callee in (callee for caller, callee in self.calls if caller == service):
            times = self._fan_out.get(callee, 1)
            latency = latency + times * self._serve(callee, times * requests)
        self.columns[f"{service}/latency"] = latency
        return latency

    def drop(self, *prefixes):
        self.columns = {n: v for n, v in self.columns.items() if not n.startswith(prefixes)}

    def series(self):
        labelled = {name: labels for name in self.columns if (labels := labels_of(name))}
        read = dict(zip(labelled, read_together(labelled.values(), Naming()), strict=True))
        return [read.get(name) or series_of(name) for name in self.columns]

    def diagnose(self, **options):
        return super().diagnose(**{"graph": self.calls, **options})


def typed(series):
    """A `_total` is a counter, whose column holds its rate."""
    is_counter = series.metric.partition("{")[0].endswith("_total")
    return replace(series, metric_type=MetricType.COUNTER) if is_counter else series


def named(diagnosis):
    """The kind, name and finding of each cause. Empty unless one was found."""
    causes = (entry for entry in diagnosis.ranking if entry.role == "cause")
    return [(entry.kind, entry.service, entry.finding) for entry in causes]


def entry_of(diagnosis, service):
    return next(entry for entry in diagnosis.ranking if entry.service == service)


def services(diagnosis):
    return [entry.service for entry in diagnosis.ranking]


def roles(diagnosis):
    return {entry.service: entry.role for entry in diagnosis.ranking}
