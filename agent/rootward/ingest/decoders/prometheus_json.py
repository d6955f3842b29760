"""prometheus-kafka-adapter's records: one JSON object for each sample."""

import math
from collections.abc import Sequence
from itertools import repeat
from typing import Any

import msgspec
import numpy as np

from rootward.baseline.samples import Samples
from rootward.ingest.decoders.base import Decoder, Identity
from rootward.ingest.decoders.sample_buffer import BAD_INPUT, UNKNOWN, Decoded, RecordFault, mapped
from rootward.model.series import NAME
from rootward.model.times import stated_time


class _Record(msgspec.Struct, gc=False):
    timestamp: str | float
    value: str | float
    name: str = ""
    labels: msgspec.Raw = msgspec.Raw(b"{}")


_parse_record = msgspec.json.Decoder(_Record).decode
_parse_labels = msgspec.json.Decoder(dict[str, str]).decode
_KEY = "prometheus-json"


class PrometheusJsonDecoder(Decoder):
    """Works a column at a time: with one sample in a record, a loop would cost most of the time."""

    def decode(self, records: Sequence[bytes], record_times: Sequence[float]) -> Decoded:
        rows, faults = mapped(_parse_record, records, _Record(0, 0))
        values, bad_values = mapped(float, [row.value for row in rows], math.nan)
        times = map(stated_time, [row.timestamp for row in rows])
        names, labels = [row.name for row in rows], [bytes(row.labels) for row in rows]
        keys = zip(repeat(_KEY), names, labels)
        series = np.fromiter(map(self._known, keys, repeat(UNKNOWN)), np.intp, len(rows))

        faults += bad_values
        good = np.ones(len(rows), bool)
        good[[fault.record for fault in faults]] = False
        for at in np.flatnonzero(good & (series == UNKNOWN)).tolist():
            try:
                series[at] = self._position((_KEY, names[at], labels[at]))
            except BAD_INPUT as error:
                faults.append(RecordFault.of(at, error))
                good[at] = False
        samples = Samples(
            series,
            np.fromiter(times, float, len(rows)),
            np.fromiter(values, float, len(rows)),
            np.full(len(rows), np.nan),
        )
        return Decoded(samples.take(good) if faults else samples, np.flatnonzero(good), faults)

    def _identify(self, key: tuple[Any, ...]) -> Identity:
        _, name, raw_labels = key
        labels = _parse_labels(raw_labels)
        return name or labels.get(NAME, ""), labels, None
