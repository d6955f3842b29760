"""prometheus-kafka-adapter's records: one JSON object for each sample."""

from collections.abc import Sequence

import msgspec
import numpy as np

from rootward.baseline.samples import Samples
from rootward.ingest.decoders.base import Decoded, Decoder, Fault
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
    def decode(self, records: Sequence[bytes], record_times: Sequence[float]) -> Decoded:
        known = self._table.shortcuts.get
        series, times, values, faults = [], [], [], []
        for at, raw in enumerate(records):
            try:
                record = _decode_record(raw)
                value = float(record.value)
                key = (record.name, bytes(record.labels))
                position = known(key)
                series.append(self._position(*key) if position is None else position)
            except (ValueError, RecursionError) as error:
                faults.append(Fault(at, "malformed", str(error)))
                continue
            values.append(value)
            times.append(stated_time(record.timestamp))
        samples = Samples(
            np.array(series, np.intp),
            np.array(times),
            np.array(values),
            np.full(len(times), np.nan),
        )
        kept = np.delete(np.arange(len(records)), [fault.record for fault in faults])
        return Decoded(samples, kept, faults)

    def _position(self, name: str, raw_labels: bytes) -> int:
        labels = _decode_labels(raw_labels)
        if not (metric := name or labels.get(NAME)):
            raise ValueError("the sample has no name")
        return self._table.position(metric, labels, key=(name, raw_labels))
