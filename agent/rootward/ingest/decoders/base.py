"""What a decoder takes and gives."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from rootward.arrays import Ints
from rootward.baseline.samples import Samples
from rootward.baseline.series_table import SeriesTable


class Fault(NamedTuple):
    record: int
    """The position in the batch."""
    reason: str
    """One of a few fixed words, since it becomes a label."""
    detail: str = ""


class Decoded(NamedTuple):
    samples: Samples
    """As found: a series may be a `Refusal`, a time NaN and a value infinite."""
    records: Ints
    """For each sample, the position of its record in the batch."""
    faults: list[Fault]


class Decoder(ABC):
    def __init__(self, table: SeriesTable) -> None:
        self._table = table

    @abstractmethod
    def decode(self, records: Sequence[bytes], record_times: Sequence[float]) -> Decoded:
        """Never raises on bad input: a bad record is a `Fault` and costs no other record.

        `record_times` are Kafka's own, in seconds, for samples that carry no time; or NaN.
        """
