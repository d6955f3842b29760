"""Metrics as each producer writes them. Shares no code with the decoders."""

import json
import math
import struct
from datetime import UTC, datetime
from functools import partial
from itertools import accumulate, groupby
from typing import NamedTuple

import cramjam
import numpy as np
from google.protobuf.json_format import MessageToDict
from opentelemetry.proto.metrics.v1.metrics_pb2 import MetricsData

from tests.support.streams import T


class Histogram(NamedTuple):
    bounds: tuple[float, ...]
    counts: tuple[int, ...]
    """Each bucket's own, the open-ended one last."""
    sum: float

    @property
    def totals(self):
        """By bound, spelt as Go's clients do."""
        bounds = [*(repr(float(bound)).removesuffix(".0") for bound in self.bounds), "+Inf"]
        return dict(zip(bounds, accumulate(self.counts), strict=True))


class Metric(NamedTuple):
    kind: str
    """gauge, counter or histogram."""
    name: str
    labels: dict[str, str]
    time: int
    value: float | Histogram

    def flat(self):
        """Name, labels and value of each Prometheus series."""
        if self.kind != "histogram":
            yield self.name, self.labels, self.value
            return
        for bound, total in self.value.totals.items():
            yield f"{self.name}_bucket", {**self.labels, "le": bound}, total
        yield f"{self.name}_count", self.labels, sum(self.value.counts)
        yield f"{self.name}_sum", self.labels, self.value.sum


def _json(value):
    return json.dumps(value, separators=(",", ":")).encode()


def _rfc3339(time):
    return datetime.fromtimestamp(time, UTC).isoformat().replace("+00:00", "Z")


def prometheus_json(metrics):
    return [
        _json(
            {
                "labels": {"__name__": name, **labels},
                "name": name,
                "timestamp": _rfc3339(metric.time),
                "value": str(value),
            }
        )
        for metric in metrics
        for name, labels, value in metric.flat()
    ]


def varint(number):
    number %= 2**64
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def wire(*fields):
    """A protobuf message from pairs of field number and value."""
    parts = []
    for number, value in fields:
        if isinstance(value, int):
            parts += varint(number << 3), varint(value)
        elif isinstance(value, float):
            parts += varint(number << 3 | 1), struct.pack("<d", value)
        else:
            parts += varint(number << 3 | 2), varint(len(value)), value
    return b"".join(parts)


def snappy(body):
    return bytes(cramjam.snappy.compress_raw(body))


def time_series(name, labels, *fields):
    pairs = sorted({"__name__": name, **labels}.items())
    return 1, wire(*((1, wire((1, k.encode()), (2, v.encode()))) for k, v in pairs), *fields)


def remote_write(metrics):
    series = [
        time_series(name, labels, (2, wire(*[(1, float(value))] * bool(value), (2, m.time * 1000))))
        for m in metrics
        for name, labels, value in m.flat()
    ]
    return [snappy(wire(*series[at : at + 2000])) for at in range(0, len(series), 2000)]


def _attributes(labels):
    return [{"key": key, "value": {"string_value": value}} for key, value in labels.items()]


def _otlp(metrics):
    """The label `service` goes on the resource, and the others on the points."""
    message = MetricsData()
    for service, own in groupby(metrics, lambda metric: metric.labels.get("service")):
        resource = {"attributes": _attributes({"service": service} if service else {})}
        scope = message.resource_metrics.add(resource=resource).scope_metrics.add()
        for (kind, name), points in groupby(own, lambda metric: metric[:2]):
            data = getattr(scope.metrics.add(name=name), "sum" if kind == "counter" else kind)
            if kind != "gauge":
                data.aggregation_temporality = 2
            if kind == "counter":
                data.is_monotonic = True
            for point in points:
                data.data_points.add(**_otlp_point(point))
    return message


def _otlp_point(metric):
    value = metric.value
    point = {
        "attributes": _attributes({k: v for k, v in metric.labels.items() if k != "service"}),
        "time_unix_nano": metric.time * 10**9,
    }
    if metric.kind != "gauge":
        point["start_time_unix_nano"] = (T - 86400) * 10**9
    if metric.kind != "histogram":
        return {**point, "as_int" if isinstance(value, int) else "as_double": value}
    buckets = {"explicit_bounds": value.bounds, "bucket_counts": value.counts}
    return {**point, **buckets, "count": sum(value.counts), "sum": value.sum}


def otlp_proto(metrics):
    return [_otlp(metrics).SerializeToString()]


def otlp_json(metrics):
    return [_json(MessageToDict(_otlp(metrics), use_integers_for_enums=True))]


def _telegraf(metrics, version):
    """Measurement, tags, fields and time, as Telegraf's Prometheus input gives them."""
    for metric in metrics:
        kind, name, labels, time, value = metric
        if version == 2:
            yield from (("prometheus", tags, {n: v}, time) for n, tags, v in metric.flat())
        elif kind == "histogram":
            yield name, labels, {**value.totals, "count": sum(value.counts), "sum": value.sum}, time
        else:
            yield name, labels, {kind: value}, time


def _escaped(text, special=" ,="):
    return "".join(f"\\{letter}" if letter in special else letter for letter in text)


def line(measurement, tags, fields, time):
    head = [_escaped(measurement, " ,"), *(f"{_escaped(k)}={_escaped(v)}" for k, v in tags.items())]
    pairs = (f"{_escaped(k)}={v!r}{'i' * isinstance(v, int)}" for k, v in fields.items())
    return f"{','.join(head)} {','.join(pairs)} {time * 10**9}\n".encode()


def telegraf_line(metrics, version=1):
    return [line(*metric) for metric in _telegraf(metrics, version)]


def telegraf_json(metrics, version=1):
    return [
        _json({"fields": fields, "name": name, "tags": tags, "timestamp": time}) + b"\n"
        for name, tags, fields, time in _telegraf(metrics, version)
    ]


def _vector_event(metric):
    kind, name, labels, time, value = metric
    event = {"name": name, "tags": labels, "timestamp": _rfc3339(time), "kind": "absolute"}
    if kind != "histogram":
        return {**event, kind: {"value": value}}
    pairs = zip(value.bounds, value.counts, strict=False)
    buckets = [{"upper_limit": bound, "count": count} for bound, count in pairs]
    histogram = {"buckets": buckets, "count": sum(value.counts), "sum": value.sum}
    return {**event, "aggregated_histogram": histogram}


def vector_json(metrics):
    return [_json({"metric": _vector_event(metric)}) for metric in metrics]


ENCODERS = {
    "prometheus-json": prometheus_json,
    "remote-write": remote_write,
    "otlp-proto": otlp_proto,
    "otlp-json": otlp_json,
    "telegraf-line": telegraf_line,
    "telegraf-json": telegraf_json,
    "vector-json": vector_json,
}
LAYOUTS = [
    *ENCODERS.items(),
    ("telegraf-line", partial(telegraf_line, version=2)),
    ("telegraf-json", partial(telegraf_json, version=2)),
]

INCIDENT_SLOS = [
    {"name": "p90", "series": 'request_seconds{service="web"}', "quantile": 0.9, "above": 0.4}
]


def incident(rows=200, onset=160):
    """Scrapes of a web service with a latency histogram, which slows down with its database."""
    rng = np.random.default_rng(0)
    bounds = (0.05, 0.1, 0.15, 0.25, 0.5, 1, 2.5)
    counts, total, queries = np.zeros(len(bounds) + 1, int), 0.0, {}
    for row in range(rows):
        time = T + 15 * row
        waits = {name: float(rng.normal(0.01, 0.001)) for name in ("db", "cache", "search")}
        waits["db"] += 0.2 * (row >= onset)
        latencies = rng.lognormal(math.log(0.05 + 2 * sum(waits.values())), 0.3, 300)
        counts += np.bincount(np.searchsorted(bounds, latencies), minlength=len(counts))
        total += float(latencies.sum())
        histogram = Histogram(bounds, tuple(counts.tolist()), total)
        scrape = [Metric("histogram", "request_seconds", {"service": "web"}, time, histogram)]
        for service, wait in waits.items():
            queries[service] = queries.get(service, 0) + int(rng.poisson(600))
            labels = {"service": service, "zone": "eu west"}
            scrape += [
                Metric("gauge", "disk_wait_seconds", labels, time, wait),
                Metric("counter", "queries_total", {"service": service}, time, queries[service]),
            ]
        yield scrape
