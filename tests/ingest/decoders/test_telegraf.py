import pytest

from tests.support.decoding import Reader
from tests.support.streams import T

NOW = b" 1767225600000000000"


def twice(*records, **place):
    """Known series take another path through the decoder, which must agree with the first."""
    reader = Reader("telegraf-line")
    first, dropped = reader.values(*records, **place), reader.dropped.copy()
    assert reader.values(*records, **place) == first
    assert reader.dropped == dropped + dropped
    reader.dropped = dropped
    return first, reader


def test_lines_with_escapes_and_every_type_of_field():
    record = (
        rb'oven\ stats,host=n1,zone=eu\,west heat=181.5,trays=12i,open=false,note="a \"b\", c=1"'
        + NOW
        + b"\nprometheus,job=bakery,le=+Inf oven_wait_seconds_bucket=100"
        + NOW
    )
    reader = Reader("telegraf-line")
    assert reader.samples(record) == [
        ('oven stats_heat{host="n1",zone="eu,west"}', 0, 181.5, None),
        ('oven stats_trays{host="n1",zone="eu,west"}', 0, 12, None),
        ('oven stats_open{host="n1",zone="eu,west"}', 0, 0, None),
        ('oven_wait_seconds_bucket{job="bakery",le="+Inf"}', 0, 100, None),
    ]
    assert not reader.dropped


@pytest.mark.parametrize(
    ("record", "expected"),
    [
        (b"m a=12u,b=T,c=-1.5e3,d=FALSE" + NOW, {"m_a": 12, "m_b": 1, "m_c": -1500, "m_d": 0}),
        (b"m a=1i,b=true" + NOW + b"\r\nn a=2" + NOW + b"\r\n", {"m_a": 1, "m_b": 1, "n_a": 2}),
        (b"# a=1 2\n\n  m a=1" + NOW + b"\n", {"m_a": 1}),
        (b'm note="one\nfake a=1 1\n",a=2' + NOW, {"m_a": 2}),
        (rb'm note="ends in \\",a=2' + NOW, {"m_a": 2}),
        (rb'm,path=C:\temp,q=" a\ \=b=3' + NOW, {r'm_a =b{path="C:\\temp",q="\""}': 3}),
        (b'm note="only"' + NOW, {}),
    ],
)
def test_other_writers_spellings(record, expected):
    found, reader = twice(record)
    assert found == expected
    assert not reader.dropped


def test_a_line_takes_the_records_time_or_states_its_own_in_any_unit():
    reader = Reader("telegraf-line")
    lines = [b"m a=1", b"m a=2 1767225601", b"m a=3 1767225602500"]
    for _ in range(2):
        assert sorted(s.time for s in reader.samples(*lines, time=T + 7.0)) == [1, 2.5, 7]
    assert not reader.samples(b"m a=1")
    assert reader.dropped == {"bad_time": 1}


@pytest.mark.parametrize(
    "bad",
    [
        b"m",
        b"m 5",
        b"m,tag a=1",
        b"m a=",
        b"m a=x",
        b"m =1",
        b'm a="open',
        b"m,t=\xff a=1",
        b"m a=1 x",
    ],
)
def test_a_bad_line_costs_no_other(bad):
    found, reader = twice(NOW.join([b"x a=1", b"\n" + bad, b'\ny s="t",a=2', b""]))
    assert found == {"x_a": 1, "y_a": 2}
    assert reader.dropped == {"malformed": 1}


def test_a_bad_field_costs_no_other():
    reader = Reader("telegraf-line")
    reader.samples(b"m a=1,b=2,c=3" + NOW)
    assert reader.values(b"m a=1,b=oops,c=3" + NOW) == {"m_a": 1, "m_c": 3}
    assert reader.dropped == {"malformed": 1}


def test_the_first_layout_of_scraped_metrics_states_their_type():
    lines = [b"seen counter=1", b"open_total gauge=2", b"other_total value=3"]
    lines += [b"pause 0.5=0.1,0.99=0.2,count=8,sum=1", b"wait 0.1=5,1=7,count=9,sum=2"]
    found, reader = twice(*(line + NOW for line in lines))
    assert {name: (value, reader.metric_types[name]) for name, value in found.items()} == {
        "seen": (1, "COUNTER"),
        "open_total": (2, "GAUGE"),
        "other_total": (3, "COUNTER"),
        'pause{quantile="0.5"}': (0.1, "GAUGE"),
        'pause{quantile="0.99"}': (0.2, "GAUGE"),
        "pause_count": (8, "COUNTER"),
        "pause_sum": (1, "COUNTER"),
        'wait_bucket{le="0.1"}': (5, "COUNTER"),
        'wait_bucket{le="1.0"}': (7, "COUNTER"),
        'wait_bucket{le="+Inf"}': (9, "COUNTER"),
        "wait_count": (9, "COUNTER"),
        "wait_sum": (2, "COUNTER"),
    }


def test_other_shapes_of_a_histogram_seen_first_do_not_spoil_it():
    whole, reader = b"wait 0.1=5,1=7,count=9,sum=2" + NOW, Reader("telegraf-line")
    reader.samples(b"wait 0.1=5,1=7" + NOW, b"wait count=9,sum=2" + NOW)
    reader.samples(b"wait 0.05=1,0.1=5,1=7,count=9,sum=2" + NOW)
    assert reader.values(whole) == reader.values(whole) == twice(whole)[0]


def test_the_host_plugins_do_not_go_by_suffix():
    _, reader = twice(b"processes total=1i" + NOW, b"net bytes_recv=1i" + NOW)
    assert reader.metric_types == {"processes_total": "GAUGE", "net_bytes_recv": "COUNTER"}


def test_json_in_its_single_and_batch_forms():
    single = (
        b'{"fields":{"heat":181.5,"mode":"fan"},"name":"oven","tags":{"host":"n1"},'
        b'"timestamp":1767225600}'
    )
    several = (
        b'{"metrics":[{"fields":{"trays":12},"name":"oven","tags":{},"timestamp":1767225600500},'
        b'{"fields":{},"name":"oven","tags":{},"timestamp":1767225610000}]}'
    )
    reader = Reader("telegraf-json")
    assert reader.samples(single, several) == [
        ('oven_heat{host="n1"}', 0, 181.5, None),
        ("oven_trays", 0.5, 12, None),
    ]
    assert not reader.dropped


@pytest.mark.parametrize(
    ("stamp", "kafka"),
    [
        (b"1767225601000000000", {}),
        (b'"2026-01-01T00:00:01Z"', {"time_unit": "10ms"}),
        (b"176722560100", {"time_unit": "10ms"}),
    ],
)
def test_json_times(stamp, kafka):
    record = b'{"name":"m","fields":{"on":true,"nested":{"a":1}},"timestamp":%s}' % stamp
    assert Reader("telegraf-json", kafka).samples(record) == [("m_on", 1, 1, None)]


def test_a_bad_metric_in_a_json_batch_costs_no_other():
    reader = Reader("telegraf-json")
    record = b'{"metrics":[7,{"name":"m"},{"name":"m","fields":{"a":1e999,"b":2}}]}'
    assert reader.values(record, time=T) == {"m_a": None, "m_b": 2}
    assert reader.dropped == {"malformed": 2, "non_finite": 1}
