"""Unpacks Kafka's record batches (message format 2), within a limit on their inflated size."""

import struct
import zlib
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import lz4.frame
import numpy as np
import zstandard
from crc32c import crc32c
from kafka.codec import snappy_decode
from kafka.record.util import decode_varint
from numpy.typing import NDArray

from rootward.ingest.batch import Batch, Partition
from rootward.ingest.kafka.client import Loss
from rootward.model.arrays import Ints

MOST_INFLATED_BYTES = 64 * 1024 * 1024
_RECORDS_AT_ONCE = 10_000
# A large record holds many samples in few bytes, and decoding takes memory for each sample.
_SMALL_RECORD_BYTES, _LARGE_RECORD_BYTES_AT_ONCE = 500, 256 * 1024

# Base offset, magic, checksum, attributes, first and newest timestamp, and number of records.
_HEADER = struct.Struct(">q8xbIh4xqq14xi")
_CHECKED_FROM, _CODEC_BITS, _STAMPED_BY_BROKER = 21, 0b111, 0b1000

# Snappy cannot inflate more than about twentyfold, so it needs no limit of its own.
_INFLATE: dict[int, Callable[[bytes, int], bytes]] = {
    0: lambda data, _: data,
    1: lambda data, most: zlib.decompressobj(wbits=31).decompress(data, most),
    2: lambda data, _: snappy_decode(data),
    3: lambda data, most: lz4.frame.LZ4FrameDecompressor().decompress(data, most),
    4: lambda data, most: (
        zstandard.ZstdDecompressor().stream_reader(data, read_across_frames=True).read(most)
    ),
}


class _Piece(NamedTuple):
    data: bytes
    starts: list[int]
    """Where each record's fields begin."""
    base_offset: int
    base_time: int
    has_own_times: bool


class _UnreadableError(Exception):
    pass


def unpacked(
    source: Partition, batches: Iterable[tuple[int, bytes]], first_offset: int
) -> Iterator[Batch | Loss]:
    """The records from `first_offset` on, of batches given with their last offsets."""
    pieces: list[_Piece] = []
    records = size = 0
    for last_offset, raw in batches:
        try:
            for piece in _pieces(raw):
                pieces.append(piece)
                records, size = records + len(piece.starts), size + len(piece.data)
                if records >= _RECORDS_AT_ONCE or size >= _bytes_at_once(size, records):
                    yield _batch(source, pieces, first_offset)
                    pieces, records, size = [], 0, 0
        except _UnreadableError as error:
            yield Loss(source, last_offset, str(error))
        # Each codec has errors of its own.
        except Exception:
            yield Loss(source, last_offset, "damaged_batch")
    if pieces:
        yield _batch(source, pieces, first_offset)


def _pieces(raw: bytes) -> Iterator[_Piece]:
    header = _HEADER.unpack_from(raw)
    base_offset, magic, checksum, attributes, first_time, newest_time, count = header
    if magic != 2 or crc32c(memoryview(raw)[_CHECKED_FROM:]) != checksum:
        raise _UnreadableError("damaged_batch")
    inflate = _INFLATE[attributes & _CODEC_BITS]
    data = inflate(bytes(memoryview(raw)[_HEADER.size :]), MOST_INFLATED_BYTES + 1)
    if len(data) > MOST_INFLATED_BYTES:
        raise _UnreadableError("too_large")
    has_own_times = not attributes & _STAMPED_BY_BROKER
    base_time = first_time if has_own_times else newest_time
    at = 0
    while at < len(data):
        starts, end = _record_starts(data, at, _bytes_at_once(len(data), count))
        yield _Piece(data[at:end], starts, base_offset, base_time, has_own_times)
        at = end


def _bytes_at_once(size: int, records: int) -> int:
    are_small = size <= _SMALL_RECORD_BYTES * records
    return _SMALL_RECORD_BYTES * _RECORDS_AT_ONCE if are_small else _LARGE_RECORD_BYTES_AT_ONCE


def _record_starts(data: bytes, begin: int, most_bytes: int) -> tuple[list[int], int]:
    """Only a record's length says where the next begins, so this part cannot be vectorised."""
    starts, at, end = [], begin, min(len(data), begin + most_bytes)
    for _ in range(_RECORDS_AT_ONCE):
        if at >= end:
            break
        low = data[at]
        if low < 128:
            size, at = low >> 1, at + 1
        elif (high := data[at + 1]) < 128:
            size, at = (low & 127 | high << 7) >> 1, at + 2
        else:
            size, at = decode_varint(data, at)
            size = abs(size)
        starts.append(at - begin)
        at += size
    if at > len(data):
        raise _UnreadableError("damaged_batch")
    return starts, at


def _batch(source: Partition, pieces: list[_Piece], first_offset: int) -> Batch:
    parts, starts, base_offsets, base_times, has_own_times = zip(*pieces, strict=True)
    data, counts = b"".join(parts), [len(own) for own in starts]
    part_starts = np.cumsum([0, *map(len, parts[:-1])])
    octets = np.frombuffer(data, np.uint8)

    after_attributes = np.concatenate(starts) + np.repeat(part_starts, counts) + 1
    time_deltas, at = _varints(octets, after_attributes)
    offset_deltas, at = _varints(octets, at)
    key_sizes, at = _varints(octets, at)
    sizes, at = _varints(octets, at + np.maximum(key_sizes, 0))

    offsets = np.repeat(base_offsets, counts) + offset_deltas
    times = np.repeat(base_times, counts) + time_deltas * np.repeat(has_own_times, counts)
    new = offsets >= first_offset
    spans = zip(at[new].tolist(), (at + np.maximum(sizes, 0))[new].tolist(), strict=True)
    values = [data[start:end] for start, end in spans]
    return Batch(source, offsets[new].tolist(), values, (times[new] / 1000).tolist())


def _varints(octets: NDArray[np.uint8], at: Ints) -> tuple[Ints, Ints]:
    """The zigzag varint at each place, and the places after them."""
    values, going = np.zeros(len(at), np.int64), np.ones(len(at), bool)
    for shift in range(0, 63, 7):
        octet = octets.take(at, mode="clip").astype(np.int64) * going
        values |= (octet & 127) << shift
        at, going = at + going, octet > 127
        if not going.any():
            break
    return (values >> 1) ^ -(values & 1), at
