"""Prometheus remote write 1.0: a snappy block that holds a protobuf WriteRequest."""

import math
from typing import Any

import numpy as np
from cramjam import DecompressionError, snappy

from rootward.arrays import Floats
from rootward.baseline.series_table import SeriesTable
from rootward.config.schema import Config
from rootward.ingest.decoders.base import Identity, RecordDecoder
from rootward.ingest.decoders.exponential import SCALE_LABEL, BucketGrid, scale_mark
from rootward.ingest.decoders.harvest import (
    BAD_INPUT,
    Harvest,
    RecordTooLargeError,
    UnsupportedError,
    check_count,
)
from rootward.ingest.decoders.parts import histogram
from rootward.ingest.decoders.protobuf import Schema
from rootward.series import NAME, Meaning

_SCHEMA = Schema(
    WriteRequest="1 TimeSeries* timeseries, 3 bytes* metadata, 4 bytes* symbols_of_version_2",
    TimeSeries="1 bytes* labels, 2 Sample* samples, 4 Histogram* histograms",
    Label="1 bytes name, 2 bytes value",
    Sample="1 double value, 2 int64 timestamp",
    Histogram="""1 uint64 count_int, 2 double count_float, 3 double sum, 4 sint32 schema,
        6 uint64 zero_count_int, 7 double zero_count_float, 9 sint64* negative_deltas,
        10 double* negative_counts, 11 Span* positive_spans, 12 sint64* positive_deltas,
        13 double* positive_counts, 14 int32 reset_hint, 15 int64 timestamp,
        16 double* custom_values""",
    Span="1 sint32 offset, 2 uint32 length",
)
_GAUGE_HINT, _CUSTOM_BOUNDS = 3, -53


class RemoteWriteDecoder(RecordDecoder):
    def __init__(self, table: SeriesTable, config: Config) -> None:
        super().__init__(table, config)
        self._grid = BucketGrid()

    def _read(self, raw: bytes, harvest: Harvest) -> None:
        request = _SCHEMA.parse("WriteRequest", self._decompressed(raw))
        if request.symbols_of_version_2:
            raise UnsupportedError("remote write 2.0; have the sender use prometheus.WriteRequest")
        if not request.timeseries and not request.metadata:
            raise ValueError("the request holds neither series nor metadata")
        check_count(len(request.timeseries))
        count = 0
        for series in request.timeseries[:]:
            try:
                labels, samples = series.labels[:], series.samples
                check_count(count := count + len(samples))
                if samples:
                    position = self._position(("remote-write", None, *labels))
                    for sample in samples[:]:
                        harvest.add(position, sample.value, sample.timestamp / 1000)
                else:
                    for native in series.histograms:
                        self._add_native(harvest, labels, native)
            except BAD_INPUT as error:
                harvest.skip(error)

    def _decompressed(self, raw: bytes) -> bytes:
        try:
            size = snappy.decompress_raw_len(raw)
            # No snappy element expands more than 22-fold, so this is another format's first byte.
            if size > 22 * len(raw):
                raise ValueError("not a snappy block")
            if size > self._config.limits.record_bytes:
                raise RecordTooLargeError(f"{size:,} bytes decompressed; see limits.record_bytes")
            return bytes(snappy.decompress_raw(raw))
        except DecompressionError as error:
            raise ValueError("not a snappy block") from error

    def _identify(self, key: tuple[Any, ...]) -> Identity:
        _, native_scale, *raw_labels = key
        pairs = (_SCHEMA.parse("Label", raw) for raw in raw_labels)
        labels = {pair.name.decode(): pair.value.decode() for pair in pairs}
        if native_scale is None:
            return labels.get(NAME, ""), labels, None
        return labels.get(NAME, ""), {**labels, SCALE_LABEL: native_scale}, Meaning.COUNTER

    def _add_native(self, harvest: Harvest, labels: list[bytes], native: Any) -> None:
        if native.reset_hint == _GAUGE_HINT:
            raise UnsupportedError("a gauge histogram")
        count = native.count_int or native.count_float
        is_stale = math.isnan(native.sum) and not count
        indexes, counts = _positive_buckets(native)
        if native.schema == _CUSTOM_BOUNDS:
            bounds, mark = native.custom_values[:], ""
            if len(indexes) and not 0 <= indexes[0] <= indexes[-1] <= len(bounds):
                raise ValueError("a bucket lies outside the histogram's bounds")
            dense = np.bincount(indexes.astype(np.intp), counts, len(bounds) + 1)
            parts, values = histogram(bounds, dense.tolist(), count, native.sum)
        else:
            mark = "" if is_stale else scale_mark(native.schema)
            negative = sum(_counts(native.negative_deltas, native.negative_counts).tolist())
            parts, values = self._grid.histogram(
                next((raw for raw in labels if NAME.encode() in raw), b""),
                native.schema,
                (indexes, counts),
                up_to_zero=(native.zero_count_int or native.zero_count_float) + negative,
                count=count,
                total=native.sum,
            )
        values = [math.nan] * len(values) if is_stale else values
        key = ("remote-write", mark, *labels)
        self._add_parts(harvest, key, parts, values, native.timestamp / 1000)


def _counts(deltas: Any, counts: Any) -> Floats:
    check_count(len(deltas) + len(counts))
    return np.cumsum(deltas[:], dtype=float) if deltas else np.array(counts[:], float)


def _positive_buckets(native: Any) -> tuple[Floats, Floats]:
    counts = _counts(native.positive_deltas, native.positive_counts)
    check_count(len(native.positive_spans))
    gaps = [span.offset for span in native.positive_spans]
    lengths = [span.length for span in native.positive_spans]
    if sum(lengths) != len(counts) or min(gaps[1:], default=0) < 0:
        raise ValueError("a histogram's spans do not fit its buckets")
    skipped = np.repeat(np.cumsum(gaps, dtype=float), np.array(lengths, np.intp))
    return skipped + np.arange(len(counts)), counts
