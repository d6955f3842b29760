"""Makes kafka-python hand over each record batch whole and still compressed.

Left to itself the client inflates a batch without any limit, stops for good at a damaged one, and
spends more time on each record than the rest of the agent does. This and `membership` reach
into the client, which is why its minor version is pinned.
"""

from collections.abc import Iterator
from typing import Any

from kafka.record.default_records import DefaultRecord, DefaultRecordBatch


class _WholeBatch(DefaultRecordBatch):  # type: ignore[misc]
    def __iter__(self) -> Iterator[Any]:
        size, last, newest = len(self._buffer), self.last_offset, self.max_timestamp
        yield DefaultRecord(size, last, newest, self.timestamp_type, None, self._buffer, [])


class _WholeBatches:
    def __init__(self, records: Any) -> None:
        self._records = records

    def next_batch(self) -> Any:
        batch = self._records.next_batch()
        if isinstance(batch, DefaultRecordBatch) and not batch.is_control_batch:
            return _WholeBatch(batch._buffer)
        return batch


def poll_whole_batches(consumer: Any) -> None:
    """From now on a polled record's value is a batch, and its offset and time are the last's."""
    unpacker = consumer._fetcher.PartitionRecords

    def whole(offset: int, partition: Any, records: Any, **options: Any) -> Any:
        return unpacker(
            offset, partition, _WholeBatches(records), **options | {"check_crcs": False}
        )

    consumer._fetcher.PartitionRecords = whole
