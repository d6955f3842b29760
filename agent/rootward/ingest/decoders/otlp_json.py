"""OTLP metrics as JSON. Metrics and points are decoded singly, so a bad one costs no other."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

from msgspec import Raw, Struct, field, json

from rootward.ingest.decoders.otlp import NO_INTEGER, OtlpDecoder, Points
from rootward.ingest.decoders.sample_buffer import BAD_INPUT, SampleBuffer


class _Message(Struct, rename="camel", gc=False):
    pass


class _Choice(_Message):
    def WhichOneof(self, _: str) -> str | None:
        """As on a protobuf message."""
        for name in self.__struct_fields__:
            if name not in ("name", "unit") and getattr(self, name) is not None:
                return name
        return None


class _Array(_Message):
    values: "list[_AnyValue]" = []


class _KeyValues(_Message):
    values: "list[_KeyValue]" = []


class _AnyValue(_Choice):
    string_value: str | None = None
    bool_value: bool | None = None
    int_value: int | None = None
    double_value: float | None = None
    array_value: _Array | None = None
    kvlist_value: _KeyValues | None = None
    bytes_value: bytes | None = None


class _KeyValue(_Message):
    key: str = ""
    value: _AnyValue = field(default_factory=_AnyValue)


class _Resource(_Message):
    attributes: list[_KeyValue] = []


class _Point(_Message):
    attributes: Raw = Raw(b"[]")
    start_time_unix_nano: float = 0
    time_unix_nano: float = 0
    flags: int = 0


class _NumberPoint(_Point):
    as_double: float = math.nan
    as_int: float = NO_INTEGER


class _CountedPoint(_Point):
    count: float = 0
    sum: float | None = None

    def __post_init__(self) -> None:
        if self.sum is None:
            self.sum = math.nan


class _HistogramPoint(_CountedPoint):
    bucket_counts: list[float] = []
    explicit_bounds: list[float] = []


class _Buckets(_Message):
    offset: int = 0
    bucket_counts: list[float] = []


class _ExponentialPoint(_CountedPoint):
    scale: int = 0
    zero_count: float = 0
    positive: _Buckets | None = None
    negative: _Buckets | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self.positive, self.negative = self.positive or _Buckets(), self.negative or _Buckets()


class _Quantile(_Message):
    quantile: float = 0
    value: float = 0


class _SummaryPoint(_Point):
    count: float = 0
    sum: float = 0
    quantile_values: list[_Quantile] = []


class _Data(_Message):
    data_points: list[Raw] = []
    aggregation_temporality: int | str = 0
    is_monotonic: bool = False


class _Metric(_Choice):
    name: str = ""
    unit: str = ""
    gauge: _Data | None = None
    sum: _Data | None = None
    histogram: _Data | None = None
    exponential_histogram: _Data | None = None
    summary: _Data | None = None


class _ScopeMetrics(_Message):
    metrics: list[Raw] = []


class _ResourceMetrics(_Message):
    resource: Raw = Raw(b"{}")
    scope_metrics: list[_ScopeMetrics] = []


class _MetricsData(_Message):
    resource_metrics: list[_ResourceMetrics]


def _parser(shape: Any) -> Any:
    # Not strict, because 64-bit integers and special floats are written as strings.
    return json.Decoder(shape, strict=False).decode


_parse_data, _parse_metric = _parser(_MetricsData | list[_ResourceMetrics]), _parser(_Metric)
_parse_resource, _parse_attributes = _parser(_Resource | None), _parser(list[_KeyValue] | None)
_POINT_PARSERS = {
    "gauge": _parser(_NumberPoint),
    "sum": _parser(_NumberPoint),
    "histogram": _parser(_HistogramPoint),
    "exponential_histogram": _parser(_ExponentialPoint),
    "summary": _parser(_SummaryPoint),
}


class OtlpJsonDecoder(OtlpDecoder):
    def _resources(self, raw: bytes) -> Sequence[Any]:
        data = _parse_data(raw)
        # The collector rotel writes the list of resources alone.
        return data if isinstance(data, list) else data.resource_metrics

    def _metric(self, listed: Raw) -> Any:
        return _parse_metric(listed)

    def _points(self, kind: str, listed: list[Raw], buffer: SampleBuffer) -> Points:
        parse = _POINT_PARSERS[kind]
        for raw in listed:
            try:
                point = parse(raw)
            except BAD_INPUT as error:
                buffer.skip(error)
            else:
                yield point, bytes(point.attributes)

    def _point_attributes(self, raw: bytes) -> Iterable[Any]:
        return _parse_attributes(raw) or ()

    def _resource_attributes(self, raw: bytes) -> Iterable[Any]:
        return (_parse_resource(raw) or _Resource()).attributes
