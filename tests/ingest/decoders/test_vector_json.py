import json

from tests.support.decoding import Reader
from tests.support.streams import T


def event(kind="absolute", **fields):
    return json.dumps(
        {"name": "m", "kind": kind, "timestamp": "2026-01-01T00:00:00Z", **fields}
    ).encode()


def test_an_incremental_counter_and_a_histogram():
    counter = (
        b'{"metric":{"name":"orders","namespace":"oven","tags":{"host":"n1"},"interval_ms":10000,'
        b'"timestamp":"2026-01-01T00:00:00.250Z","kind":"incremental","counter":{"value":30.0}}}'
    )
    histogram = (
        b'{"metric":{"name":"wait","timestamp":"2026-01-01T00:00:00Z","kind":"absolute",'
        b'"aggregated_histogram":{"buckets":[{"upper_limit":0.1,"count":50},'
        b'{"upper_limit":0.5,"count":40}],"count":100,"sum":21.5}}}'
    )
    reader = Reader("vector-json")
    assert reader.samples(counter, histogram) == [
        ('oven_orders{host="n1"}', 0.25, 30, -9.75),
        ('wait_bucket{le="0.1"}', 0, 50, None),
        ('wait_bucket{le="0.5"}', 0, 90, None),
        ('wait_bucket{le="+Inf"}', 0, 100, None),
        ("wait_count", 0, 100, None),
        ("wait_sum", 0, 21.5, None),
    ]
    assert list(reader.metric_types.values()) == ["DELTA", *["COUNTER"] * 5]


def test_tags_times_and_values_in_their_rarer_forms():
    tags = {"bare": None, "many": ["a", None, "b"]}
    records = [
        event(tags=tags, gauge={"value": None}, timestamp="2026-01-01T00:00:01.500000001Z"),
        event(gauge={"value": 2}, timestamp=None),
    ]
    assert Reader("vector-json").samples(*records, time=T + 9.0) == [
        ('m{many="a,b"}', 1.5, None, None),
        ("m", 9, 2, None),
    ]


def test_a_stated_open_bucket_is_not_doubled():
    buckets = [{"upper_limit": 1, "count": 2}, {"upper_limit": "inf", "count": 1}]
    found = Reader("vector-json").samples(
        event(aggregated_histogram={"buckets": buckets, "count": 3})
    )
    assert [sample.value for sample in found] == [2, 3, 3, None]


def test_a_summary():
    summary = {"quantiles": [{"quantile": 0.9, "value": 0.2}], "count": 8, "sum": 0.4}
    found = Reader("vector-json").values(event(aggregated_summary=summary))
    assert found == {'m{quantile="0.9"}': 0.2, "m_count": 8, "m_sum": 0.4}


def test_a_distribution_goes_on_the_grid_with_its_sampling_rates():
    samples = [{"value": 1, "rate": 10}, {"value": 0, "rate": 1}, {"value": 0.9, "rate": 2}]
    record = event("incremental", distribution={"samples": samples, "statistic": "histogram"})
    assert Reader("vector-json").values(record) == {
        'm_bucket{le="0.0"}': 1,
        'm_bucket{le="0.840896"}': 1,
        'm_bucket{le="1.0"}': 13,
        'm_bucket{le="+Inf"}': 13,
        "m_count": 13,
        "m_sum": 11.8,
    }


def test_what_is_no_series_is_counted_as_unsupported():
    reader = Reader("vector-json")
    records = [event(set={"values": ["a"]}), event(sketch={}), b'{"log":{"message":"hello"}}']
    assert not reader.samples(*records, event("incremental", gauge={"value": 1}))
    assert reader.dropped == {"unsupported": 4}
