"""Runs a scenario, and reads the counters and gauges that each service would export."""

from collections.abc import Iterator

import numpy as np

from rootward.model.arrays import Floats
from rootward.simulate.shop.layout import SERVICES, STEP
from rootward.simulate.shop.model import Episode, Shop
from rootward.simulate.shop.recording import Recording, Target
from rootward.simulate.shop.scenarios import RUNAWAY_JOB, ShopScenario

HEALTHY_SECONDS = 150 * 60
TOTAL_SECONDS = 215 * 60


def record(scenario: ShopScenario, seed: int, end: int) -> Recording:
    rng = np.random.default_rng(seed)
    first = end - TOTAL_SECONDS
    start = HEALTHY_SECONDS + int(rng.integers(60))
    fault = Episode(scenario.fault, start, start + int(rng.integers(15 * 60, 19 * 60)), 0.1)
    amok = start + int(rng.integers(-5 * 60, 60))
    job = Episode(RUNAWAY_JOB, amok, amok + int(rng.integers(15 * 60, 35 * 60)), 0.35)
    times = np.arange(first, end, dtype=float)
    shop = Shop(times, {scenario.service: fault, scenario.bystander: job}, rng)

    targets = []
    for name in SERVICES:
        scrapes = np.arange(STEP + rng.integers(STEP), TOTAL_SECONDS, STEP)
        restart = fault.stop if name == scenario.service and fault.fault.leak else None
        uptime = rng.integers(86400, 10 * 86400)
        series = []
        for metric, labels, values in _metrics(shop, name, rng):
            if metric.endswith("_total"):
                values = _counter(values, int(uptime), restart)
            labels = {"__name__": metric, "service": name, **labels}
            series.append((labels, values[scrapes].tolist()))
        targets.append(Target((first + scrapes).tolist(), series))
    return Recording(float(first + fault.start), float(first + fault.stop), targets)


def _metrics(
    shop: Shop, name: str, rng: np.random.Generator
) -> Iterator[tuple[str, dict[str, str], Floats]]:
    """Each metric's name, labels and values by the second; for a counter, its increases."""
    service, activity = SERVICES[name], shop.activity[name]

    def count(mean: Floats) -> Floats:
        return rng.poisson(mean).astype(float)

    good = count(activity.requests * (1 - activity.failing))
    bad = count(activity.requests * activity.failing)
    if name == "cache" or name.endswith("-db"):
        yield "queries_total", {}, good + bad
        yield "query_errors_total", {}, bad
    else:
        yield "http_requests_total", {"code": "200"}, good
        yield "http_requests_total", {"code": "500"}, bad
        yield "gc_pause_seconds_total", {}, activity.collecting
    yield "request_seconds", {}, _recent_mean(activity.latency)
    yield "process_cpu_seconds_total", {}, activity.cpu
    yield "process_resident_memory_bytes", {}, np.round(activity.memory / 4096) * 4096
    yield "queue_depth", {}, count(activity.queue)
    if service.disk:
        yield "disk_wait_seconds", {}, _recent_mean(activity.disk_wait)
    if service.pool:
        yield "db_connections_in_use", {}, np.minimum(count(activity.connections), service.pool)
    if name == "cache":
        yield "cache_hits_total", {}, count(activity.requests * (1 - shop.miss_ratio))
        yield "cache_misses_total", {}, count(activity.requests * shop.miss_ratio)


def _recent_mean(values: Floats) -> Floats:
    return np.convolve(values, np.full(STEP, 1 / STEP))[: len(values)]


def _counter(increases: Floats, uptime: int, restart: int | None) -> Floats:
    total: Floats = np.round(uptime * increases[:HEALTHY_SECONDS].mean()) + increases.cumsum()
    if restart is not None:
        total[restart:] = increases[restart:].cumsum()
    return total
