"""The CPU time of a whole analysis, beside its peers' on the same tables.

python -m benchmarks.analysis_speed [wide] [paper] [live] [--cases N]

The peers need benchmarks/peers.txt; see docs/benchmarks.md.
"""

import argparse
import time
import tracemalloc
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
import pandas as pd
from msgspec.structs import replace
from threadpoolctl import threadpool_limits

from benchmarks import peers
from benchmarks.answers import ours
from benchmarks.cases import Case
from benchmarks.generators.experiments import mechanism_change
from benchmarks.generators.graphs import erdos_renyi, scale_free
from benchmarks.markdown import print_table
from rootward.baseline.window import Window
from rootward.diagnose.pipeline import diagnose
from rootward.model.naming import written
from rootward.model.series import NAME, MetricType
from rootward.topology.topology import series_of

ROWS, INCIDENT_ROWS, STEP = 1440, 40, 15.0
TIMES = 1767225600 + STEP * np.arange(ROWS)
DURING = np.arange(ROWS) >= ROWS - INCIDENT_ROWS
METRICS = ("cpu", "memory", "latency", "errors", "requests", "queue", "bytes", "gc", "disk", "x")
BOUNDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, np.inf)
GAUGES = ("process_resident_memory_bytes", "process_open_fds", "queue_depth", "cpu_ratio", "up")
PODS = 5


def wide_case(series: int, seed: int) -> Case:
    """Services with ten metrics each, on a common cycle. The second's CPU slows the first."""
    rng = np.random.default_rng(seed)
    cycle = np.sin(np.arange(ROWS) / 200)
    values = 20 + rng.normal(size=(series, ROWS)) + rng.random((series, 1)) * 3 * cycle
    names = [f"s{i // len(METRICS)}/{METRICS[i % len(METRICS)]}" for i in range(series)]
    cpu, latency, outcome = map(names.index, ("s1/cpu", "s1/latency", "s0/latency"))
    values[cpu] += 15 * DURING
    values[latency] += values[cpu]
    values[outcome] += values[latency]
    return _case(TIMES, names, values, outcome, ROWS - INCIDENT_ROWS, ["s1"])


def paper_case(nodes: int, seed: int) -> Case:
    made = mechanism_change(seed, nodes=nodes, graph=(erdos_renyi, scale_free)[seed % 2])
    series = made.window.series
    names, roots = [one.name for one in series], [series[i].service for i in made.causes]
    return _case(made.window.times, names, made.values, made.outcome, made.normal_rows, roots)


def _case(
    times: np.ndarray, names: list[str], values: np.ndarray, outcome: int, onset: int, roots: list
) -> Case:
    table = pd.DataFrame(np.vstack([times, values]).T, columns=["time", *names])
    return Case("", table, names[outcome], times[onset], frozenset(roots), ())


def scraped_window(series: int) -> Window:
    """Pods with a histogram and a few gauges each. The pods of every tenth service are replaced."""
    rng = np.random.default_rng(0)
    visitors = rng.poisson(300, ROWS) / STEP
    named, rows = [], []
    for number in range(series // (len(BOUNDS) + len(GAUGES) + 4)):
        service, pod = divmod(number, PODS)
        alive = np.ones(ROWS)
        if service % 10 == 9:
            alive[(np.arange(ROWS) < ROWS // 2) == pod % 2] = np.nan
        delay = 0.3 * DURING * {0: 1, 1: 2}.get(service, 0)
        labels = {"service": f"s{service}", "pod": f"s{service}-{pod}", "namespace": "shop"}
        for own, metric_type, values in _pod_series(rng, visitors, delay):
            named.append(replace(series_of(written(labels | own)), metric_type=metric_type))
            rows.append(values * alive)
    return Window.of(TIMES, named, np.array(rows))


def _pod_series(
    rng: np.random.Generator, visitors: np.ndarray, delay: np.ndarray
) -> Iterator[tuple[dict[str, str], MetricType, np.ndarray]]:
    rate, mean = rng.poisson(visitors * STEP) / STEP, rng.normal(0.05, 0.003, ROWS) + delay
    for bound in BOUNDS:
        labels = {NAME: "request_seconds_bucket", "le": str(bound)}
        yield labels, MetricType.COUNTER, rate * (1 - np.exp(-bound / mean))
    yield {NAME: "request_seconds_sum"}, MetricType.COUNTER, rate * mean
    yield {NAME: "request_seconds_count"}, MetricType.COUNTER, rate
    yield {NAME: "requests_total", "code": "200"}, MetricType.COUNTER, rate
    yield (
        {NAME: "requests_total", "code": "500"},
        MetricType.COUNTER,
        rng.poisson(0.01, ROWS) / STEP,
    )
    for name in GAUGES:
        yield {NAME: name}, MetricType.GAUGE, rng.normal(1, 0.02 * (name != "up"), ROWS)


def seconds(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def race(cases: Sequence[Case], peer: peers.Ranker) -> list[str]:
    """Taken in turns, so that both see the same machine. A table row of medians."""
    rankers = ours(), peer
    spent = np.median([[seconds(partial(r, case)) for r in rankers] for case in cases], axis=0)
    right = sum(case.rank_of_root(ours()(case)) == 1 for case in cases)
    ratio = f"{spent[1] / spent[0]:.1f}"
    return [*(f"{each:.3f}" for each in spent), ratio, f"{right} of {len(cases)}"]


def _print_races(title: str, rows: dict[str, list[str]]) -> None:
    print_table(title, ["Rootward, CPU s", "Peer, CPU s", "Times as fast", "Rootward right"], rows)


def wide(cases: int) -> None:
    baro = peers.baro()
    rows = {
        f"{series:,} series, BARO": race([wide_case(series, n) for n in range(cases)], baro)
        for series in (1000, 10_000)
    }
    _print_races(f"{ROWS:,} rows", rows)


def paper(cases: int) -> None:
    rivals = {20: ("DoWhy", peers.dowhy), 60: ("CIRCA", peers.circa), 100: ("CIRCA", peers.circa)}
    rows = {
        f"{nodes} nodes, {name}": race([paper_case(nodes, n) for n in range(cases)], peer())
        for nodes, (name, peer) in rivals.items()
    }
    _print_races("The paper's systems", rows)


def live(cases: int) -> None:
    rows = {}
    for series in (1000, 10_000):
        window = scraped_window(series)
        outcome = 'request_seconds:p90{namespace="shop",pod="s0-0",service="s0"}'
        analysis = partial(diagnose, window, outcome, alert=TIMES[-1])
        spent = np.median([seconds(analysis) for _ in range(cases)])
        tracemalloc.start()
        first = analysis().ranking[0].service
        peak = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        rows[f"{len(window.series):,} series"] = [f"{spent:.3f}", f"{peak:.0f}", str(first == "s1")]
    print_table("As scraped, onset searched", ["CPU s", "Extra MB", "Right"], rows)


def main() -> None:
    parts = {"wide": wide, "paper": paper, "live": live}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", help="wide, paper or live; all by default")
    parser.add_argument("--cases", type=int, default=3)
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    with threadpool_limits(1):
        # The first call pays for the imports.
        ours()(wide_case(100, seed=0))
        for name in arguments.parts or parts:
            parts[name](arguments.cases)


if __name__ == "__main__":
    main()
