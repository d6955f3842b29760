"""OTLP metrics as protobuf: the OpenTelemetry Collector's default on Kafka."""

from collections.abc import Hashable, Iterable
from typing import Any

from rootward.ingest.decoders.harvest import Harvest, check_count
from rootward.ingest.decoders.otlp import NO_INTEGER, OtlpDecoder
from rootward.ingest.decoders.protobuf import Schema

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
        7 bytes* attributes, 8 uint32 flags""",
    HistogramPoint=f"""{_TIMES}, 4 fixed64 count, 5 double sum=nan, 6 fixed64* bucket_counts,
        7 double* explicit_bounds, 9 bytes* attributes, 10 uint32 flags""",
    ExponentialPoint=f"""1 bytes* attributes, {_TIMES}, 4 fixed64 count, 5 double sum=nan,
        6 sint32 scale, 7 fixed64 zero_count, 8 Buckets positive, 9 Buckets negative,
        10 uint32 flags""",
    Buckets="1 sint32 offset, 2 uint64* bucket_counts",
    SummaryPoint=f"""{_TIMES}, 4 fixed64 count, 5 double sum, 6 Quantile* quantile_values,
        7 bytes* attributes, 8 uint32 flags""",
    Quantile="1 double quantile, 2 double value",
    KeyValue="1 bytes key, 2 AnyValue value",
    AnyValue="""1 bytes? string_value, 2 bool? bool_value, 3 int64? int_value,
        4 double? double_value, 5 Array? array_value, 6 KeyValues? kvlist_value,
        7 bytes? bytes_value""",
    Array="1 AnyValue* values",
    KeyValues="1 KeyValue* values",
)


class OtlpProtoDecoder(OtlpDecoder):
    def _resources(self, raw: bytes) -> Iterable[Any]:
        resources = _SCHEMA.parse("MetricsData", raw).resource_metrics
        if not resources:
            raise ValueError("the message holds no resource")
        check_count(len(resources))
        return resources  # type: ignore[no-any-return]

    def _metric(self, listed: Any) -> Any:
        return listed

    def _points(self, kind: str, data: Any, harvest: Harvest) -> Iterable[tuple[Any, Hashable]]:
        # A slice copies a repeated field in one call, which is quicker than iterating over it.
        return [(point, tuple(point.attributes[:])) for point in data.data_points[:]]

    def _point_attributes(self, raw: tuple[bytes, ...]) -> Iterable[Any]:
        return (_SCHEMA.parse("KeyValue", pair) for pair in raw[: self._config.limits.labels + 1])

    def _resource_attributes(self, raw: bytes) -> Iterable[Any]:
        return _SCHEMA.parse("Resource", raw).attributes  # type: ignore[no-any-return]
