import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from kafka.record.default_records import DefaultRecordBatchBuilder

from rootward.ingest.batch import Batch, Partition
from rootward.ingest.kafka import record_batches
from rootward.ingest.kafka.client import Loss
from rootward.ingest.kafka.record_batches import unpacked

SOURCE = Partition("metrics", 0)
GZIP, SNAPPY, LZ4, ZSTD = 1, 2, 3, 4


def built(records, codec=0, base_offset=0):
    """A batch from kafka-python's own builder. Each record is a time, a key and a value."""
    builder = DefaultRecordBatchBuilder(2, codec, False, -1, -1, -1, batch_size=2**30)
    for offset, (time, key, value) in enumerate(records):
        builder.append(offset, time, key, value, [("header", b"x")])
    raw = base_offset.to_bytes(8) + builder.build()[8:]
    return base_offset + len(records) - 1, raw


def flat(found):
    batches = [one for one in found if isinstance(one, Batch)]
    return [row for b in batches for row in zip(b.offsets, b.times, b.values, strict=True)]


RECORDS = st.tuples(
    st.integers(0, 2**42),
    st.none() | st.binary(max_size=200),
    st.none() | st.binary() | st.integers(0, 20_000).map(bytes),
)


@settings(max_examples=60)
@given(st.lists(st.lists(RECORDS, min_size=1, max_size=9), min_size=1, max_size=3), st.data())
def test_what_the_client_builds_is_read_back(groups, data):
    batches, expected = [], []
    for records in groups:
        batches.append(built(records, data.draw(st.integers(0, 4)), len(expected)))
        expected += [(len(expected) + n, t / 1000, v or b"") for n, (t, _, v) in enumerate(records)]
    first = data.draw(st.integers(0, len(expected) - 1))
    assert flat(unpacked(SOURCE, batches, first)) == expected[first:]


def test_a_long_batch_comes_in_parts():
    found = list(unpacked(SOURCE, [built([(0, None, b"%d" % n) for n in range(25_000)], ZSTD)], 0))
    assert len(found) == 3
    assert [int(value) for _, _, value in flat(found)] == list(range(25_000))


def test_a_damaged_batch_costs_only_itself():
    last, raw = built([(0, None, b"lost")], base_offset=1)
    batches = [built([(0, None, b"a")]), (last, raw[:-3] + b"!!!"), built([(0, None, b"b")], 0, 2)]
    found = list(unpacked(SOURCE, batches, 0))
    assert [value for _, _, value in flat(found)] == [b"a", b"b"]
    assert Loss(SOURCE, 1, "damaged_batch") in found


@pytest.mark.parametrize("codec", [GZIP, LZ4, ZSTD])
def test_a_batch_that_inflates_past_the_limit_is_refused_without_inflating_it(monkeypatch, codec):
    monkeypatch.setattr(record_batches, "MOST_INFLATED_BYTES", 2**20)
    bomb = built([(0, None, bytes(40 * 2**20))], codec)
    tracemalloc.start()
    found = list(unpacked(SOURCE, [bomb], 0))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found == [Loss(SOURCE, 0, "too_large")]
    assert peak < 5 * 2**20
