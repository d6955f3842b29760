from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rootward.model.naming import written
from tests.support import encoders
from tests.support.decoding import Reader
from tests.support.encoders import ENCODERS, INCIDENT_SLOS, LAYOUTS, Histogram, Metric, wire
from tests.support.streams import T, replayed

every_layout = pytest.mark.parametrize(("name", "encode"), LAYOUTS, ids=[n for n, _ in LAYOUTS])

# Line protocol cannot carry control characters, or a backslash before a separator.
texts = st.text(st.characters(codec="utf-8", min_codepoint=32, exclude_characters="\\"), min_size=1)
labels = st.dictionaries(st.sampled_from(["service", "pod", "a b", "é,="]), texts, max_size=3)
numbers = st.floats(-1e29, 1e29) | st.integers(-(2**53), 2**53)


@st.composite
def histograms(draw):
    bounds = sorted(draw(st.sets(st.floats(1e-9, 1e9), max_size=5)))
    counts = [draw(st.integers(0, 10**12)) for _ in range(len(bounds) + 1)]
    return Histogram(tuple(bounds), tuple(counts), draw(st.floats(0, 1e20)))


@st.composite
def scrapes(draw):
    kinds = draw(
        st.lists(st.sampled_from(["gauge", "counter", "histogram"]), min_size=1, max_size=5)
    )
    return [
        Metric(
            kind,
            f"m{at}{'_total' * (kind == 'counter')}",
            draw(labels),
            T + draw(st.integers(0, 10**6)),
            draw(histograms() if kind == "histogram" else numbers),
        )
        for at, kind in enumerate(kinds)
    ]


def expected_samples(metrics):
    for metric in metrics:
        for name, tags, value in metric.flat():
            if tags.get("le", "+Inf") != "+Inf":
                tags = {**tags, "le": repr(float(tags["le"]))}
            metric_type = "GAUGE" if metric.kind == "gauge" else "COUNTER"
            yield written({**tags, "__name__": name}), metric.time - T, value, metric_type


@every_layout
@settings(max_examples=50)
@given(scrapes())
def test_what_is_encoded_comes_back_whether_new_or_known(name, encode, metrics):
    reader, records = Reader(name), encode(metrics)
    for _ in range(2):
        found = [
            (*sample[:3], reader.metric_types[sample.name]) for sample in reader.samples(*records)
        ]
        assert sorted(found) == sorted(expected_samples(metrics))
    assert not reader.dropped


@every_layout
@settings(max_examples=150)
@given(st.data())
def test_a_damaged_record_never_raises_and_costs_no_other(name, encode, data):
    scrape = next(encoders.incident())
    good, reader = encode(scrape), Reader(name)
    expected = reader.samples(*good)
    damaged = data.draw(st.sampled_from(good))
    pieces = st.binary(max_size=4) | st.sampled_from([b'"', b"\\", b"\n", b"null", b"e999", b"-"])
    for _ in range(data.draw(st.integers(1, 3))):
        at = data.draw(st.integers(0, len(damaged)))
        damaged = damaged[:at] + data.draw(pieces) + damaged[at + data.draw(st.integers(0, 8)) :]
    assert set(reader.samples(damaged, *good, damaged)) >= set(expected)


@cache
def verdicts(name, encode):
    records = [record for scrape in encoders.incident() for record in encode(scrape)]
    replay, found = replayed(records, kafka={"format": name}, slos=INCIDENT_SLOS)
    assert not +replay.engine.dropped
    return [verdict.to_dict() for verdict in found]


@every_layout
def test_one_incident_gives_one_verdict_in_every_format(name, encode):
    found = verdicts(name, encode)
    assert (found[-1]["status"], found[-1]["ranking"][0]["service"]) == ("found", "db")
    assert found == verdicts(*LAYOUTS[0])


@every_layout
def test_a_forgotten_series_does_not_write_to_the_one_that_took_its_place(name, encode):
    scrape, reader = next(encoders.incident()), Reader(name)
    before = reader.values(*encode(scrape))
    reader.table.forget([3, 12])
    reader.samples(*encode([Metric("gauge", "newcomer", {}, T, 1.0)]))
    assert reader.values(*encode(scrape)) == before


@pytest.mark.parametrize("name", ENCODERS)
def test_label_limits_and_exclusions_cost_only_their_series(name):
    histogram = Histogram((1.0,), (1, 1), 2.0)
    metrics = [
        Metric("histogram", "wide", {f"l{at}": "x" for at in range(500)}, T, histogram),
        Metric("gauge", "long", {"l": "x" * 5000}, T, 1.0),
        Metric("histogram", "unwanted", {"drop": "yes"}, T, histogram),
        Metric("gauge", "good", {}, T, 1.0),
    ]
    reader = Reader(name, exclude=['{drop="yes"}'])
    for rounds in (1, 2):
        assert reader.values(*ENCODERS[name](metrics)) == {"good": 1}
        assert reader.dropped == {"label_limit": 5 * rounds, "excluded": 4 * rounds}


MILLION = 10**6
HUGE = {
    "remote-write": lambda: encoders.snappy(wire((1, b"")) * MILLION),
    "otlp-proto": lambda: wire((1, wire((2, wire((2, wire((5, wire((1, b"")) * MILLION)))))))),
    "otlp-json": lambda: (
        b'{"resourceMetrics":[{"scopeMetrics":[{"metrics":[%s{}]}]}]}' % (b"{}," * MILLION)
    ),
    "telegraf-line": lambda: b"m a=1" + b",a=1" * MILLION + b" 1767225600",
    "telegraf-json": lambda: b'{"metrics":[%s{}]}' % (b"{}," * MILLION),
}


@pytest.mark.parametrize("name", HUGE)
def test_a_record_of_a_million_parts_is_refused(name):
    reader = Reader(name)
    assert not reader.samples(HUGE[name]())
    assert reader.dropped["too_large"] == 1
    assert reader.dropped.total() <= 10_001


def test_a_million_empty_scopes_are_refused():
    reader = Reader("otlp-proto")
    assert not reader.samples(wire((1, wire((2, b"")) * MILLION)))
    assert reader.dropped == {"too_large": 1}


@pytest.mark.parametrize("name", [name for name in ENCODERS if name.endswith("json")])
def test_deeply_nested_json_is_refused(name):
    reader = Reader(name)
    assert not reader.samples(b'{"metric":' * 100_000 + b"1" + b"}" * 100_000)
    assert reader.dropped == {"malformed": 1}
