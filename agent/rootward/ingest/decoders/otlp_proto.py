"""OTLP metrics as protobuf: the OpenTelemetry Collector's default on Kafka."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from rootward.ingest.decoders.otlp import NO_INTEGER, OtlpDecoder, Points
from rootward.ingest.decoders.protobuf import Schema
from rootward.ingest.decoders.sample_buffer import SampleBuffer, check_count

_TIMES = "2 fixed64 start_time_unix_nano, 3 fixed64 time_unix_nano"
_TEMPORALITY = "2 int32 aggregation_temporality"
_SCHEMA = Schema(
    MetricsData="1 ResourceMetrics* resource_metrics",
    ResourceMetrics="1 bytes resource, 2 ScopeMetrics* scope_metrics",
    Resource="1 KeyValue* attributes",
    ScopeMetrics="2 Metric* metrics",
    Metric="""1 bytes name, 3 bytes unit, 5 Gauge? gauge, 7 Sum? sum, 9 Histogram? histogram,
        10 ExponentialHistogram? exponential_histogram, 11 Summary? summary""",
    Gauge="1 NumberPoint* data_points",
    Sum=f"1 NumberPoint* data_points, {_TEMPORALITY}, 3 bool is_monotonic",
    Histogram=f"1 HistogramPoint* data_points, {_TEMPORALITY}",
    ExponentialHistogram=f"1 ExponentialPoint* data_points, {_TEMPORALITY}",
    Summary="1 SummaryPoint* data_points",
    NumberPoint=f"""{_TIMES}, 4 double as_double=nan, 6 sfixed64 as_int={NO_INTEGER},
        8 uint32 flags""",
    HistogramPoint=f"""{_TIMES}, 4 fixed64 count, 5 double sum=nan, 6 fixed64* bucket_counts,
        7 double* explicit_bounds, 10 uint32 flags""",
    ExponentialPoint=f"""{_TIMES}, 4 fixed64 count, 5 double sum=nan,
        6 sint32 scale, 7 fixed64 zero_count, 8 Buckets positive, 9 Buckets negative,
        10 uint32 flags""",
    Buckets="1 sint32 offset, 2 uint64* bucket_counts",
    SummaryPoint=f"""{_TIMES}, 4 fixed64 count, 5 double sum, 6 Quantile* quantile_values,
        8 uint32 flags""",
    Quantile="1 double quantile, 2 double value",
    PointAttributes="1 KeyValue* exponential, 7 KeyValue* usual, 9 KeyValue* histogram",
    KeyValue="1 bytes key, 2 AnyValue value",
    AnyValue="""1 bytes? string_value, 2 bool? bool_value, 3 int64? int_value,
        4 double? double_value, 5 Array? array_value, 6 KeyValues? kvlist_value,
        7 bytes? bytes_value""",
    Array="1 AnyValue* values",
    KeyValues="1 KeyValue* values",
)


_KINDS = {"gauge": 5, "sum": 7, "histogram": 9, "exponential_histogram": 10, "summary": 11}
_ATTRIBUTE_FIELDS = dict(zip(_KINDS, (7, 7, 9, 1, 7), strict=True))
# The same message with nothing but the points' attributes, and those as one list for each kind.
_ATTRIBUTES = Schema(
    Stripped="1 Resource* resources",
    Resource="2 Scope* scopes",
    Scope="2 Metric* metrics",
    Metric=",".join(f"{number} {kind}_data? {kind}" for kind, number in _KINDS.items()),
    **{f"{kind}_data": f"1 {kind}_point* points" for kind in _KINDS},
    **{f"{kind}_point": f"{at} bytes* attributes" for kind, at in _ATTRIBUTE_FIELDS.items()},
    Merged="1 MergedResource resource",
    MergedResource="2 MergedScope scope",
    MergedScope="2 MergedMetric metric",
    MergedMetric=",".join(f"{number} RawPoints {kind}" for kind, number in _KINDS.items()),
    RawPoints="1 bytes* points",
)


class OtlpProtoDecoder(OtlpDecoder):
    _attributes: dict[str, Iterator[bytes]]
    """By kind, the attributes of the record's points that the walk has yet to reach."""

    def _resources(self, raw: bytes) -> Sequence[Any]:
        resources = _SCHEMA.parse("MetricsData", raw).resource_metrics
        if not resources:
            raise ValueError("the message holds no resource")
        merged = _ATTRIBUTES.parse("Merged", _ATTRIBUTES.stripped("Stripped", raw))
        points = {kind: getattr(merged.resource.scope.metric, kind).points for kind in _KINDS}
        check_count(sum(map(len, points.values())))
        self._attributes = {kind: iter(listed[:]) for kind, listed in points.items()}
        return resources  # type: ignore[no-any-return]

    def _metric(self, listed: Any) -> Any:
        return listed

    def _points(self, kind: str, listed: Any, buffer: SampleBuffer) -> Points:
        # A slice copies a repeated field in one call, which is quicker than iterating over it.
        points = listed[:]
        return zip(points, list(islice(self._attributes[kind], len(points))), strict=True)

    def _point_attributes(self, raw: bytes) -> Iterable[Any]:
        return _SCHEMA.parse("PointAttributes", raw).ListFields()[0][1] if raw else ()

    def _resource_attributes(self, raw: bytes) -> Iterable[Any]:
        return _SCHEMA.parse("Resource", raw).attributes  # type: ignore[no-any-return]
