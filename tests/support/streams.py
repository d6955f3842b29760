"""Small streams with a known cause, and the engine to run them through."""

import json
from datetime import UTC, datetime

import numpy as np

from rootward.config.load import config_from
from rootward.ingest.recording import batched
from rootward.runtime.replay import Replay

T = 1767225600
LATENCY_SLO = {"name": "latency", "series": 'request_seconds{service="web"}', "above": 0.3}
ERROR_SLO = {
    "name": "errors",
    "objective": 99.9,
    "bad": 'requests_total{service="web",code=~"5.."}',
    "total": 'requests_total{service="web"}',
}


def config(**settings):
    kafka = {"brokers": ["127.0.0.1:1"], "topics": ["metrics"], "format": "prometheus-json"}
    kafka |= settings.pop("kafka", {})
    return config_from({"kafka": kafka, "slos": [LATENCY_SLO], **settings})


def record(name, seconds, value, **labels):
    """A prometheus-json record, `seconds` after T."""
    stamp = datetime.fromtimestamp(T + seconds, UTC).isoformat().replace("+00:00", "Z")
    fields = {"labels": {"__name__": name, **labels}, "name": name, "timestamp": stamp}
    return json.dumps({**fields, "value": str(value)}).encode()


def slow_database(
    rows=200, faulty=range(160, 200), step=15, seed=0, culprit="db", start=0, **labels
):
    """Web latency follows one of three backends, whose disk is slow in the `faulty` rows."""
    rng = np.random.default_rng(seed)
    for row in range(rows):
        waits = {name: rng.normal(0.01, 0.001) for name in ("db", "cache", "search")}
        waits[culprit] += 0.2 * (row in faulty)
        latency = 0.1 + 2 * sum(waits.values()) + rng.normal(0, 0.002)
        yield record("request_seconds", start + row * step, latency, service="web", **labels)
        for service, wait in waits.items():
            yield record("disk_wait_seconds", start + row * step, wait, service=service, **labels)
            yield record(
                "memory_bytes", start + row * step, rng.normal(1e9, 1e6), service=service, **labels
            )


def replayed(records, **settings):
    """The finished replay, and its verdicts."""
    replay = Replay(config(**settings))
    return replay, list(replay.verdicts(batched(records, "test")))


def held(replay, name):
    """The ring's values for one series."""
    window = replay.engine.views()[0].window()
    return window.read(np.array([[series.name for series in window.series].index(name)]))[0]
