"""A small Kubernetes cluster: `web` calls the pods of `cart`, and `mail` is beside the point."""

import numpy as np

from tests.support.streams import record

STEP = 10


def cluster(rows, pods, slow, seed=0, step=STEP):
    """`pods(row)` gives each cart pod's labels; `slow(row, labels)` its latency's factor."""
    rng = np.random.default_rng(seed)
    for row in range(rows):
        latencies = []
        for labels in pods(row):
            latencies.append(rng.normal(0.2, 0.005) * slow(row, labels))
            own = {"service": "cart", **labels}
            yield record("request_seconds", row * step, latencies[-1], **own)
            yield record("memory_bytes", row * step, rng.normal(5e8, 2e6), **own)
        web = 0.05 + np.mean(latencies) + rng.normal(0, 0.001)
        yield record("request_seconds", row * step, web, service="web")
        yield record("request_seconds", row * step, rng.normal(0.5, 0.05), service="mail")
        yield record("memory_bytes", row * step, rng.normal(1e8, 1e6), service="mail")
