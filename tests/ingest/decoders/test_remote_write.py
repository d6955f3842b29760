import math

from tests.support.decoding import Reader
from tests.support.encoders import snappy, time_series, varint, wire
from tests.support.streams import T

EXAMPLE = bytes.fromhex(
    "9001b00a530a150a085f5f6e616d655f5f12096f76656e5f686561740a0d0a036a6f62120662616b6572791210090000"
    "01023804401080d0eab6b73312071098c5eb010908100902011a2c00f07f10b0baecb6b7330a395e5500000e09552007"
    "62616b65727932121156201c401080d0eab6b733"
)
SAMPLE = (2, wire((1, 1.5), (2, T * 1000)))


def zigzag(number):
    return 2 * abs(number) - (number < 0)


def native(schema, spans, deltas, count, total, *fields):
    spans = [(11, wire((1, zigzag(offset)), (2, length))) for offset, length in spans]
    deltas = [(12, zigzag(delta)) for delta in deltas]
    body = wire((1, count), (3, total), (4, zigzag(schema)), *spans, *deltas, (15, T * 1000))
    return snappy(wire(time_series("w", {}, (4, body + wire(*fields)))))


def test_a_request_gives_values_a_zero_and_a_stale_marker():
    assert Reader("remote-write").samples(EXAMPLE) == [
        ('oven_heat{job="bakery"}', 0, 2.5, None),
        ('oven_heat{job="bakery"}', 15, 0, None),
        ('oven_heat{job="bakery"}', 30, None, None),
        ('oven_heat{job="bakery2"}', 0, 7, None),
    ]


def test_metadata_and_exemplars_are_no_fault():
    reader = Reader("remote-write")
    metadata = snappy(wire((3, wire((1, 1), (2, b"orders")))))
    exemplar = time_series("a", {}, (3, wire((2, 0.3))))
    assert reader.values(metadata, snappy(wire(exemplar, time_series("b", {}, SAMPLE)))) == {
        "b": 1.5
    }
    assert not reader.dropped
    assert len(reader.table) == 1


def test_a_bad_series_costs_no_other():
    reader = Reader("remote-write")
    not_text = (1, wire((1, wire((1, b"__name__"), (2, b"\xff"))), SAMPLE, SAMPLE))
    body = wire(time_series("", {}, SAMPLE), not_text, time_series("good", {}, SAMPLE))
    assert reader.values(snappy(body)) == {"good": 1.5}
    assert reader.dropped == {"malformed": 2}


def test_the_size_limit_holds_for_the_decompressed_body():
    reader = Reader("remote-write", limits={"record_bytes": 10_000})
    large = snappy(wire(*[time_series("a", {}, SAMPLE)] * 1000))
    assert len(large) < 10_000
    assert not reader.samples(large, varint(2**32 - 1) + b"\0a")
    assert reader.dropped == {"too_large": 1, "malformed": 1}


def test_version_2_is_named(caplog):
    reader = Reader("remote-write")
    assert not reader.samples(snappy(wire((4, b""), (4, b"__name__"), (4, b"up"), (5, b""))))
    assert reader.dropped == {"unsupported": 1}
    assert "remote write 2.0" in caplog.text


def test_a_native_histogram_becomes_classic_buckets_and_ends_with_a_stale_marker():
    reader = Reader("remote-write")
    found = reader.values(native(3, [(-7, 2), (14, 1)], [4, -2, 1], 10, 9.5, (6, 1)))
    assert found == {
        'w_bucket{le="0.0"}': 1,
        'w_bucket{le="0.5"}': 1,
        'w_bucket{le="0.594604"}': 7,
        'w_bucket{le="2.0"}': 7,
        'w_bucket{le="2.37841"}': 10,
        'w_bucket{le="+Inf"}': 10,
        "w_count": 10,
        "w_sum": 9.5,
    }
    assert set(reader.metric_types.values()) == {"COUNTER"}
    assert reader.values(native(0, [], [], 0, math.nan)) == dict.fromkeys(found)


def test_a_native_histogram_with_custom_bounds_keeps_them():
    found = Reader("remote-write").values(
        native(-53, [(0, 1), (1, 1)], [5, -3], 7, 3.0, (16, 0.1), (16, 0.5))
    )
    assert list(found.values()) == [5, 5, 7, 7, 3]
    assert 'w_bucket{le="0.5"}' in found


def test_spans_that_claim_billions_of_buckets_are_refused():
    reader = Reader("remote-write")
    assert not reader.samples(native(3, [(0, 2**32 - 1)], [1], 1, 1.0))
    assert reader.dropped == {"malformed": 1}
