"""Small systems with a few plain series each, as in a table that was exported by hand."""

from typing import NamedTuple

import numpy as np

from rootward.baseline.window import Window
from rootward.model.naming import Naming
from rootward.topology.topology import read_together

STEP, NODES = 15.0, 3


class CallTree(NamedTuple):
    window: Window
    """Its first series is the outcome."""
    start: float
    graph: list[tuple[str, str]]
    cause: str


def call_tree(seed: int) -> CallTree:
    """One service, or one node, adds a delay that every caller waits for.

    The cause may show in its latency, in a resource, in a metric of no known kind, or in several.
    Sometimes a service that adds no delay changes at the same moment. Services that call nobody
    may be stores, which report no latency.
    """
    rng = np.random.default_rng(seed)
    size, normal_rows = rng.integers(3, 9), rng.integers(40, 400)
    during = np.arange(normal_rows + rng.choice([3, 8, 30])) >= normal_rows
    callers = [-1, *(rng.integers(service) for service in range(1, size))]
    has_graph, has_pods, has_latencies = rng.random(3) < (0.5, 0.25, 0.8)
    culprit = -1 if has_pods and size > 3 and rng.random() < 0.5 else rng.integers(size)
    inner = rng.choice(["cpu", "value", ""] if has_latencies else ["cpu", "value"])
    stores = {one for one in range(1, size) if one not in callers and rng.random() < 0.5}
    stores -= set() if inner == "cpu" else {culprit}
    usual = np.exp(rng.uniform(-5, -3, size))
    delay = usual.sum() * np.exp(rng.uniform(-0.5, 2.5)) * during

    def noisy(level: float, lines: int = 1) -> np.ndarray:
        return level * rng.normal(1, rng.uniform(0.02, 0.1), (lines, len(during)))

    columns, waited = [], np.zeros((size, len(during)))
    for service in reversed(range(size)):
        name = {"service": f"s{service}"}
        pods = [name | {"pod": f"s{service}-{n}", "node": f"n{n}"} for n in range(NODES)]
        pods = pods if has_pods and service else [name]
        latency = noisy(usual[service], len(pods)) + waited[service] + delay * (service == culprit)
        latency[0] += delay * (culprit < 0 < service)
        waited[callers[service]] += latency.mean(axis=0) * (service > 0)
        for metric in ("cpu", "value"):
            is_hit = metric == inner and service == culprit
            is_loud = has_latencies and service != culprit and rng.random() < 0.02
            factor = np.exp(rng.uniform(0.5, 5 if is_loud else 3)) if is_hit or is_loud else 1
            values = noisy(rng.uniform(0.1, 100))[0] * np.where(during, factor, 1)
            columns.append((name | {"__name__": metric}, values))
        if (has_latencies and service not in stores) or has_pods or not service:
            columns += zip([pod | {"__name__": "latency"} for pod in pods], latency, strict=True)

    labels, values = zip(*reversed(columns), strict=True)
    times = STEP * np.arange(len(during))
    window = Window.of(times, read_together(labels, Naming()), np.array(values))
    graph = [(f"s{callers[service]}", f"s{service}") for service in range(1, size) if has_graph]
    return CallTree(window, times[normal_rows], graph, f"s{culprit}" if culprit >= 0 else "n0")
