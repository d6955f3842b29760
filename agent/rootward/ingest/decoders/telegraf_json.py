"""Telegraf's JSON: one metric in each record, or a list of them under `metrics`."""

from typing import Any

from msgspec import Raw, Struct, json

from rootward.ingest.decoders.base import Identity
from rootward.ingest.decoders.sample_buffer import BAD_INPUT, SampleBuffer, check_count
from rootward.ingest.decoders.telegraf import TelegrafDecoder
from rootward.model.times import stated_time


class _Metric(Struct, gc=False):
    name: str = ""
    tags: Raw = Raw(b"{}")
    fields: dict[str, Any] | None = None
    timestamp: str | float | None = None
    metrics: list[Raw] | None = None


# The hook reads a number beyond a float's range as infinite, where msgspec would refuse it.
_parse_metric = json.Decoder(_Metric, float_hook=float).decode
_parse_tags = json.Decoder(dict[str, str] | None).decode


class TelegrafJsonDecoder(TelegrafDecoder):
    def _read(self, raw: bytes, buffer: SampleBuffer) -> None:
        record = _parse_metric(raw)
        if record.metrics is None:
            self._add_metric(buffer, record)
            return
        check_count(len(record.metrics))
        for listed in record.metrics:
            try:
                self._add_metric(buffer, _parse_metric(listed))
            except BAD_INPUT as error:
                buffer.skip(error)

    def _add_metric(self, buffer: SampleBuffer, metric: _Metric) -> None:
        if metric.fields is None:
            raise ValueError("the metric has no `fields`")
        numbers = {k: float(v) for k, v in metric.fields.items() if isinstance(v, (float, int))}
        stamp, unit = metric.timestamp, self._config.kafka.time_unit
        if stamp is None:
            time = buffer.record_time
        else:
            time = stamp * unit if unit and not isinstance(stamp, str) else stated_time(stamp)
        key = ("telegraf-json", metric.name, bytes(metric.tags))
        self._add_fields(buffer, key, list(numbers), list(numbers.values()), time)

    def _identify(self, key: tuple[Any, ...]) -> Identity:
        _, name, tags = key
        return name, _parse_tags(tags) or {}, None

    def _field_name(self, raw: str) -> str:
        return raw
