"""Crashes, a broker outage and a long week: `python -m benchmarks.resilience WHICH`."""

import argparse
import gc
import resource
import tempfile
import tracemalloc
from pathlib import Path

import numpy as np

from rootward.baseline.samples import Samples
from rootward.runtime.replay import Replay
from tests.support.broker import Cluster, start_broker
from tests.support.crashes import run_with_kills
from tests.support.outage import run_through_outage
from tests.support.streams import T, config

DAY_ROWS = 86400 // 15


def crashes(folder):
    with start_broker(folder) as broker:
        cluster = Cluster(f"127.0.0.1:{broker.port}")
        verdicts, state, _ = run_with_kills(cluster, folder / "calm", kills=0, seed=0)
        after, later_state, moments = run_with_kills(cluster, folder / "killed", kills=50, seed=1)
    print(f"50 kills, of which {dict(moments)}")
    print(
        f"Same {len(verdicts)} verdicts: {after == verdicts}. Same state: {later_state == state}."
    )


def outage(folder):
    with start_broker(folder) as broker:
        verdicts, memory = run_through_outage(broker, folder, seconds=120)
    print(f"Delivered after 120 s: {[verdict['state'] for verdict in verdicts]}")
    print(f"Memory during the outage: {memory[0]:.0f} MB at first, {max(memory):.0f} MB at most")


def week(_):
    """Ten services of ten pods and five metrics. A pod lives an hour, and one fault comes a day."""
    rng, run = np.random.default_rng(0), Replay(config())
    table, named = run.engine.table, 0
    tracemalloc.start()
    positions = np.zeros((100, 5), np.intp)
    print(
        "| Day | Series | Traced MB | Peak resident MB | Incidents named |\n|---|---|---|---|---|"
    )
    for row in range(7 * DAY_ROWS):
        for pod in range(100):
            if row == 0 or (row + pod * 2) % 240 == 0:
                labels = {"service": f"s{pod // 10}", "pod": f"s{pod // 10}-{pod}-{row}"}
                names = ("cpu", "memory_bytes", "disk_wait_seconds", "threads", "queue")
                positions[pod] = [table.position(name, labels) for name in names]
        culprit, faulty = row // DAY_ROWS, 3000 <= row % DAY_ROWS < 3060
        values = rng.normal(1, 0.02, positions.shape)
        values[10 * culprit : 10 * culprit + 10, 2] *= 10 if faulty else 1
        series = np.append(positions, table.position("request_seconds", {"service": "web"}))
        times = np.full(len(series), T + 15.0 * row)
        values = np.append(values, 0.1 + 0.05 * values[:, 2].mean() + 0.4 * faulty)
        run.engine.accept(Samples(series, times, values, times * np.nan))
        while (jobs := run.engine.close_row(run.engine.store.clock.now - 30)) is not None:
            for verdict in filter(None, map(run.analyst.work, jobs)):
                named += bool(verdict.resolved) and verdict.ranking[0].service == f"s{culprit}"
        if (row + 1) % DAY_ROWS == 0:
            gc.collect()
            traced = tracemalloc.get_traced_memory()[0] / 1e6
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
            print(f"| {culprit + 1} | {len(table)} | {traced:.1f} | {peak:.0f} | {named} |")


def main():
    trials = {trial.__name__: trial for trial in (crashes, outage, week)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("which", choices=trials)
    with tempfile.TemporaryDirectory() as folder:
        trials[parser.parse_args().which](Path(folder))


if __name__ == "__main__":
    main()
