"""Samples per CPU second through each decoder, beside a plain loop over the format's usual parser.

    python -m benchmarks.decoders [--series N]

A plain loop finds each sample's series in a dict and stores its time and value. Both sides have
seen every series before the clock starts. Each figure is the best of several rounds.
"""

import argparse
import json
import math
import time
from collections import Counter, defaultdict
from datetime import datetime
from functools import partial
from itertools import accumulate

import cramjam
import numpy as np
from line_protocol_parser import parse_line
from opentelemetry.proto.metrics.v1.metrics_pb2 import MetricsData

from rootward.baseline.series_table import SeriesTable
from rootward.ingest.batch import Batch, Partition
from rootward.ingest.decoders.protobuf import Schema
from rootward.ingest.intake import Intake
from tests.support.encoders import ENCODERS, Histogram, Metric, line
from tests.support.streams import T, config

BOUNDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5)
SCRAPES, ROUNDS = 3, 9
PROMETHEUS = Schema(
    WriteRequest="1 TimeSeries* timeseries",
    TimeSeries="1 Label* labels, 2 Sample* samples",
    Label="1 string name, 2 string value",
    Sample="1 double value, 2 int64 timestamp",
)


def scrape(series, at, histograms):
    """Pods of 100 series: gauges and counters, or 40 of those and five histograms."""
    rng = np.random.default_rng(at)
    for pod in range(series // 100):
        shared = {"service": f"service-{pod // 5}", "namespace": "shop", "pod": f"pod-{pod:05}"}
        for number in range(40 if histograms else 100):
            labels = {**shared, "route": f"/api/items/{number % 5}", "method": "GET"}
            if number // 5 % 2:
                yield Metric("gauge", f"level_{number // 5}", labels, at, float(rng.random()))
            else:
                yield Metric("counter", f"events_{number // 5}_total", labels, at, at - T + pod)
        for number in range(5 * histograms):
            labels = {**shared, "route": f"/api/items/{number}", "method": "GET"}
            counts = tuple(rng.integers(1000, size=len(BOUNDS) + 1).tolist())
            yield Metric("histogram", "wait_seconds", labels, at, Histogram(BOUNDS, counts, 1.5))


def ten_field_lines(metrics):
    """As Telegraf's own plugins write them."""
    tens = [metrics[at : at + 10] for at in range(0, len(metrics), 10)]
    fields = ({f"field_{at}": metric.value for at, metric in enumerate(ten)} for ten in tens)
    return [
        line(ten[0].name, ten[0].labels, own, ten[0].time)
        for ten, own in zip(tens, fields, strict=True)
    ]


def plain_prometheus_json(raw, store):
    record = json.loads(raw)
    moment = datetime.fromisoformat(record["timestamp"]).timestamp()
    store[tuple(record["labels"].items())].append((moment, float(record["value"])))


def plain_remote_write(raw, store):
    for series in PROMETHEUS.parse(
        "WriteRequest", bytes(cramjam.snappy.decompress_raw(raw))
    ).timeseries:
        samples = store[tuple((label.name, label.value) for label in series.labels)]
        for sample in series.samples:
            samples.append((sample.timestamp / 1000, sample.value))


def plain_otlp(raw, store):
    for resource in MetricsData.FromString(raw).resource_metrics:
        shared = tuple((a.key, a.value.string_value) for a in resource.resource.attributes)
        for metric in (metric for scope in resource.scope_metrics for metric in scope.metrics):
            name, kind = metric.name, metric.WhichOneof("data")
            for point in getattr(metric, kind).data_points:
                key = (shared, name, tuple((a.key, a.value.string_value) for a in point.attributes))
                moment = point.time_unix_nano / 1e9
                if kind != "histogram":
                    store[key].append((moment, getattr(point, point.WhichOneof("value"))))
                    continue
                parts = (*point.explicit_bounds, math.inf, "count", "sum")
                values = (*accumulate(point.bucket_counts), point.count, point.sum)
                for part, value in zip(parts, values, strict=True):
                    store[key, part].append((moment, value))


def plain_line(raw, store):
    point = parse_line(raw.rstrip())
    key, moment = (point["measurement"], tuple(point["tags"].items())), point["time"] / 1e9
    for field, value in point["fields"].items():
        store[key, field].append((moment, value))


PLAIN_LOOPS = {
    "prometheus-json": plain_prometheus_json,
    "remote-write": plain_remote_write,
    "otlp-proto": plain_otlp,
    "telegraf-line": plain_line,
}


def cpu_seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def measure(name, encode, series, histograms):
    scrapes = [encode(list(scrape(series, T + 15 * n, histograms))) for n in range(SCRAPES)]
    batches = [Batch(Partition("t", 0), range(len(s)), s, [math.nan] * len(s)) for s in scrapes]
    settings, dropped = config(kafka={"format": name}), Counter()
    intake = Intake(settings, SeriesTable(settings, lambda _: False), dropped)
    store = defaultdict(list)

    def ours():
        assert sum(intake.samples(batch).size for batch in batches) == series * SCRAPES

    def plain(read):
        for records in scrapes:
            for raw in records:
                read(raw, store)

    sides = [ours, partial(plain, PLAIN_LOOPS[name])] if name in PLAIN_LOOPS else [ours]
    rounds = []
    for _ in range(ROUNDS):
        rounds.append([cpu_seconds(side) for side in sides])
        for samples in store.values():
            samples.clear()
    assert not dropped
    assert len(store) == series * (len(sides) - 1)
    return series * SCRAPES / np.min(rounds[1:], axis=0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--series", type=int, default=10_000)
    series = parser.parse_args().series
    cases = [
        (name, "60% histograms" if histograms else "gauges and counters", encode, histograms)
        for name, encode in ENCODERS.items()
        for histograms in (False, True)
    ]
    cases.append(("telegraf-line", "ten fields a line", ten_field_lines, False))
    print("| Format | Series | Samples a second | Plain loop | Ratio |\n|---|---|--:|--:|--:|")
    for name, kind, encode, histograms in sorted(cases, key=lambda case: case[0]):
        ours, *plain = measure(name, encode, series, histograms).round(-3)
        compared = f"{plain[0]:,.0f} | {ours / plain[0]:.1f}" if plain else " | "
        print(f"| `{name}` | {kind} | {ours:,.0f} | {compared} |", flush=True)


if __name__ == "__main__":
    main()
