"""The little that the agent needs from a Kafka client in order to read."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple, Protocol

from rootward.ingest.batch import Batch, Partition

WAIT_SECONDS = 5


class BrokerError(Exception):
    """Worth trying again. Its message holds no secret."""


class Loss(NamedTuple):
    """Records that could not be unpacked."""

    source: Partition
    last_offset: int
    reason: str


class Fetch(NamedTuple):
    parts: Sequence[Batch | Loss]
    positions: Mapping[Partition, int]
    """The next offset of each partition after these parts."""
    ends: Mapping[Partition, int]
    """For the partitions whose ends the fetch has shown."""
    out_of_range: Collection[Partition] = ()


class Client(Protocol):
    """Every method may raise `BrokerError`."""

    def topics(self) -> dict[str, list[int]]: ...

    def starts(self, partitions: Collection[Partition]) -> dict[Partition, int]: ...

    def ends(self, partitions: Collection[Partition]) -> dict[Partition, int]: ...

    def offsets_at(self, partitions: Collection[Partition], time: float) -> dict[Partition, int]:
        """The first offset from `time` on, for those partitions in which the broker finds one."""

    def read_from(self, positions: Mapping[Partition, int]) -> None:
        """From now on reads these partitions and no others."""

    def fetch(self, seconds: float, paused: Collection[Partition]) -> Fetch: ...

    def close(self) -> None: ...
