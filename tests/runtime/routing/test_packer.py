import math
import random
from collections import Counter

import msgspec
import numpy as np
import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from rootward.baseline.samples import Samples
from rootward.ingest.decoders.routed import (
    MOST_INFLATED_BYTES,
    ProgressMark,
    mark_record,
    samples_record,
    series_entry,
)
from rootward.model.series import NAME, MetricType
from rootward.runtime.routing.packer import MOST_RECORD_BYTES, Packer, partition_of
from tests.support import scoped
from tests.support.decoding import Reader, Sample, batch
from tests.support.encoders import ENCODERS, incident
from tests.support.streams import LATENCY_SLO, T, config, record, replayed


def new_packer(name="prometheus-json", **settings):
    dropped = Counter()
    settings = config(kafka={"format": name}, scope_label="namespace", **settings)
    return Packer(settings, dropped), dropped


def packed(records, name="prometheus-json", **settings):
    packer, _ = new_packer(name, **settings)
    packer.add(batch(records))
    return packer.pack()


def values(routed):
    return [value for _, value in routed]


@pytest.mark.parametrize("name", ENCODERS)
def test_every_format_arrives_as_if_read_directly(name):
    records = [raw for scrape in incident(rows=5) for raw in ENCODERS[name](scrape)]
    direct, routed = Reader(name), Reader("routed")
    expected = direct.samples(*records)
    assert expected
    assert routed.samples(*values(packed(records, name))) == expected
    assert routed.metric_types == direct.metric_types


def test_a_delta_keeps_its_type_and_start_and_a_gap_stays_one():
    entries = [series_entry({NAME: "hits", "service": "web"}, MetricType.DELTA)]
    columns = [0, 0], [T + 15, T + 30], [3, math.nan], [T, T + 15]
    reader = Reader("routed")
    assert reader.samples(samples_record(entries, Samples(*map(np.array, columns)), 1000)) == [
        Sample('hits{service="web"}', 15, 3, 0),
        Sample('hits{service="web"}', 30, None, 15),
    ]
    assert reader.metric_types == {'hits{service="web"}': "DELTA"}


def test_routed_and_direct_reading_give_the_same_verdicts():
    scrapes, (packer, _), routed = scoped.rows(), new_packer(), []
    for at in range(0, len(scrapes), 9):
        packer.add(batch(scoped.flat(scrapes[at : at + 9])))
        routed += values(packer.pack())
    _, direct = replayed(scoped.flat(scrapes), **scoped.SETTINGS)
    _, through = replayed(routed, kafka={"format": "routed"}, **scoped.SETTINGS)
    assert {v.scope: v.ranking[0].service for v in direct} == scoped.CULPRITS
    assert sorted(v.to_json() for v in through) == sorted(v.to_json() for v in direct)


def test_each_record_holds_one_scope():
    records = [record("up", 0, 1, namespace=name) for name in ("a", "b", "")]
    found = {scope: Reader("routed").values(value) for scope, value in packed(records)}
    assert found == {
        "a": {'up{namespace="a"}': 1},
        "b": {'up{namespace="b"}': 1},
        None: {"up": 1},
    }


def test_scopes_keep_their_partitions_between_versions():
    assert [partition_of(scope, 12) for scope in (None, "shop", "123456789")] == [0, 6, 2]


def test_exclusions_apply_at_the_router_but_never_to_an_slo():
    records = [record(name, 0, 1, service="web") for name in ("request_seconds", "noise")]
    routed = packed(records, exclude=['{service="web"}'], slos=[LATENCY_SLO])
    assert Reader("routed").values(*values(routed)) == {'request_seconds{service="web"}': 1}


def test_labels_that_do_not_compress_are_split_under_the_brokers_limit():
    noise = random.Random(0)
    records = [record("up", 0, 1, trace=noise.randbytes(1000).hex()) for _ in range(2500)]
    routed = values(packed(records))
    assert len(routed) > 2
    assert max(map(len, routed)) <= MOST_RECORD_BYTES
    assert len(Reader("routed").values(*routed)) == 2500


def test_churn_empties_the_cache_and_loses_no_sample():
    (packer, dropped), reader, seen = new_packer(limits={"series": 100}), Reader("routed"), 0
    for turn in range(50):
        packer.add(batch([record("up", turn, 1, pod=f"{turn}-{n}") for n in range(40)]))
        seen += len(reader.values(*values(packer.pack())))
        assert packer.series <= 100
    assert seen == len(reader.table) == 2000
    assert not dropped


GOOD = values(packed([record("up", 0, 1)]))[0]


def framed(**changes):
    columns = msgspec.msgpack.decode(zstandard.decompress(GOOD[4:]))
    return GOOD[:4] + zstandard.compress(msgspec.msgpack.encode(columns | changes))


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        (b'{"name": "up"}', "malformed"),
        (GOOD[:-5], "malformed"),
        (mark_record(ProgressMark({"raw": 1}, []))[:-2], "malformed"),
        (framed(index=b"\x07\0\0\0"), "malformed"),
        (framed(values=bytes(16)), "malformed"),
        (framed(series=[b"\xc1"]), "malformed"),
        (b"RWS\x02" + GOOD[4:], "unsupported"),
        (GOOD[:4] + zstandard.compress(bytes(MOST_INFLATED_BYTES + 1)), "too_large"),
    ],
)
def test_a_bad_record_is_counted_and_costs_no_other(bad, reason):
    reader = Reader("routed")
    assert reader.values(bad, mark_record(ProgressMark({"raw": 1}, [])), GOOD) == {"up": 1}
    assert reader.dropped == {reason: 1}


@given(st.integers(0, len(GOOD) - 1), st.integers(0, 255))
def test_no_damaged_byte_stops_the_reader(at, byte):
    damaged = GOOD[:at] + bytes([byte]) + GOOD[at + 1 :]
    assert Reader("routed").samples(damaged, GOOD)[-1] == Sample("up", 0, 1, None)
