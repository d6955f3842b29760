"""Samples per CPU second and bytes per sample through a router, without the Kafka client.

    python -m benchmarks.route [--series N] [--scopes N]

"Live" packs each fifteenth of a scrape on its own, as a router does once a second at a step of
15 s. "Rewind" packs all the scrapes together. Each speed is the best of several rounds, after one
in which both sides have seen every series.
"""

import argparse
import math
import time
from collections import Counter

import numpy as np

from benchmarks.decoders import scrape
from rootward.baseline.series_table import SeriesTable
from rootward.ingest.batch import Batch, Partition
from rootward.ingest.intake import Intake
from rootward.runtime.routing.packer import Packer
from tests.support.encoders import ENCODERS
from tests.support.streams import T, config

SCRAPES, ROUNDS, STEP = 10, 4, 15
FORMATS = ("prometheus-json", "remote-write", "otlp-proto")


def seconds_of_traffic(name, series, scopes):
    """The raw records of each second. A service's pods share a scope."""
    for number in range(SCRAPES):
        metrics = list(scrape(series, T + STEP * number, histograms=False))
        for at, metric in enumerate(metrics):
            metric.labels["namespace"] = f"team-{at // 500 % scopes}"
        for part in np.array_split(np.arange(len(metrics)), STEP):
            yield ENCODERS[name](metrics[part[0] : part[-1] + 1])


def as_batch(records):
    return Batch(Partition("t", 0), range(len(records)), records, [math.nan] * len(records))


def measure(name, turns, samples):
    dropped = Counter()
    packer = Packer(config(kafka={"format": name}, scope_label="namespace"), dropped)
    analyser = config(kafka={"format": "routed"}, scope_label="namespace")
    intake = Intake(analyser, SeriesTable(analyser, lambda _: False), dropped)
    rounds = []
    for _ in range(ROUNDS):
        start, routed = time.process_time(), []
        for turn in turns:
            for records in turn:
                packer.add(as_batch(records))
            routed.append([record for _, record in packer.pack()])
        middle = time.process_time()
        assert sum(intake.samples(as_batch(records)).size for records in routed) == samples
        rounds.append((middle - start, time.process_time() - middle))
    assert not dropped
    routing, reading = samples / np.min(rounds[1:], axis=0)
    return routing, reading, size_of(routed) / samples


def size_of(groups):
    return sum(len(record) for records in groups for record in records)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--series", type=int, default=10_000)
    parser.add_argument("--scopes", type=int, default=12)
    arguments = parser.parse_args()
    samples = arguments.series // 100 * 100 * SCRAPES
    print("| Format | Pace | Router, samples/s | Analyser, samples/s | Raw bytes | Routed bytes |")
    print("|---|---|--:|--:|--:|--:|")
    for name in FORMATS:
        seconds = list(seconds_of_traffic(name, arguments.series, arguments.scopes))
        for pace, turns in (("live", [[second] for second in seconds]), ("rewind", [seconds])):
            routing, reading, size = measure(name, turns, samples)
            speeds = f"{round(routing, -3):,.0f} | {round(reading, -3):,.0f}"
            sizes = f"{size_of(seconds) / samples:.0f} | {size:.1f}"
            print(f"| `{name}` | {pace} | {speeds} | {sizes} |", flush=True)


if __name__ == "__main__":
    main()
