"""What a decoder takes and gives."""

import math
from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence

from rootward.baseline.series_table import SeriesTable
from rootward.config.schema import Config
from rootward.ingest.decoders.harvest import BAD_INPUT, Decoded, Harvest, RecordTooLargeError
from rootward.ingest.decoders.parts import WHOLE, Part, spelt
from rootward.series import Labels, Meaning

Identity = tuple[str, Labels, Meaning | None]
"""A metric's name and labels, and its meaning where the format states it."""


class Decoder(ABC):
    """A format supplies `_read` to walk a record, and `_identify` to parse a series' raw key.

    Keys are tuples that begin with a word of the format's own, since all share one table.
    """

    def __init__(self, table: SeriesTable, config: Config) -> None:
        self._table, self._config = table, config
        self._known = table.shortcuts.get

    def decode(self, records: Sequence[bytes], record_times: Sequence[float]) -> Decoded:
        """Never raises on bad input: a bad record is a `Fault` and costs no other record.

        `record_times` are Kafka's own, in seconds, for samples that carry no time; or NaN.
        """
        harvest = Harvest()
        for at, raw in enumerate(records):
            harvest.begin(at, record_times[at])
            try:
                self._read(raw, harvest)
            except (*BAD_INPUT, RecordTooLargeError) as error:
                harvest.refuse(error)
        return harvest.decoded()

    @abstractmethod
    def _read(self, raw: bytes, harvest: Harvest) -> None: ...

    @abstractmethod
    def _identify(self, key: tuple) -> Identity:  # type: ignore[type-arg]
        """Called only for series that the table doesn't know by their key."""

    def _position(self, key: tuple[Hashable, ...]) -> int:
        position = self._known(key)
        if position is None:
            return self._register(self._identify(key), WHOLE, key)
        return position

    def _add_parts(
        self,
        harvest: Harvest,
        key: tuple[Hashable, ...],
        parts: Sequence[Part],
        values: Sequence[float],
        time: float,
        start: float = math.nan,
    ) -> None:
        """Adds a histogram or summary, with one value for each part."""
        known = self._known
        positions = [known((key, part)) for part in parts]
        if None in positions:
            identity = self._identify(key)
            positions = [self._register(identity, part, (key, part)) for part in parts]
        harvest.add_many(positions, values, time, start)  # type: ignore[arg-type]

    def _register(self, identity: Identity, part: Part, key: Hashable) -> int:
        name, labels, meaning = identity
        if not name:
            raise ValueError("the metric has no name")
        name += part.suffix
        if "quantile" in part.labels:
            meaning = Meaning.GAUGE
        return self._table.position(name, spelt(name, {**labels, **part.labels}), meaning, key=key)
