"""prometheus-kafka-adapter's records: one JSON object for each sample."""

from typing import Any

import msgspec

from rootward.ingest.decoders.base import Decoder, Identity
from rootward.ingest.decoders.harvest import Harvest
from rootward.ingest.times import stated_time
from rootward.series import NAME


class _Record(msgspec.Struct, gc=False):
    timestamp: str | float
    value: str | float
    name: str = ""
    labels: msgspec.Raw = msgspec.Raw(b"{}")


_decode_record = msgspec.json.Decoder(_Record).decode
_decode_labels = msgspec.json.Decoder(dict[str, str]).decode


class PrometheusJsonDecoder(Decoder):
    def _read(self, raw: bytes, harvest: Harvest) -> None:
        record = _decode_record(raw)
        value = float(record.value)
        position = self._position(("prometheus-json", record.name, bytes(record.labels)))
        harvest.add(position, value, stated_time(record.timestamp))

    def _identify(self, key: tuple[Any, ...]) -> Identity:
        _, name, raw_labels = key
        labels = _decode_labels(raw_labels)
        return name or labels.get(NAME, ""), labels, None
