"""Routers keep level in time, and analysers wait for the slowest."""

import math
from types import SimpleNamespace

from rootward.ingest.batch import Partition
from rootward.ingest.decoders.routed import Progress, ProgressMark, mark_record
from rootward.ingest.kafka.stalls import STUCK_SECONDS
from rootward.runtime.routing.upstream import PATIENCE_SECONDS, Upstream
from rootward.runtime.routing.watermark_alignment import LEAD_ROWS, WatermarkAlignment
from tests.support.decoding import batch
from tests.support.streams import config

A, B, C = (Partition("raw", number) for number in range(3))
LATENESS = 30


class Analyser:
    def __init__(self):
        self.clock = SimpleNamespace(now=-math.inf)
        self.upstream = Upstream(config(kafka={"format": "routed"}), self.clock)

    def hears(self, source, reached, *, idle=None, replaying=False, at=0, partitions=2):
        mark = ProgressMark({"raw": partitions}, [Progress(source, reached, idle, replaying)])
        self.upstream.note(batch([mark_record(mark)], time=at))
        return self.upstream.limit


def test_other_formats_have_no_limit():
    assert Upstream(config(), SimpleNamespace()).limit == math.inf


def test_rows_wait_for_a_router_not_yet_heard_and_then_for_the_slowest():
    analyser = Analyser()
    assert analyser.upstream.limit == analyser.hears(A, 9000) == -math.inf
    assert analyser.hears(B, 1000, replaying=True) == 1000 - LATENESS
    assert not analyser.upstream.caught_up
    for _ in range(3):
        assert analyser.upstream.replaying
        assert analyser.hears(B, 9500) == 9000 - LATENESS
    assert not analyser.upstream.replaying


def test_an_empty_partition_holds_nothing_back_once_its_router_has_looked_again():
    analyser = Analyser()
    analyser.clock.now = 5000
    analyser.hears(A, 5000, idle=0)
    assert analyser.hears(B, 0, idle=1) < 0
    assert analyser.hears(B, 0, idle=2) == 5000 - LATENESS
    analyser.hears(A, 5000, idle=LATENESS + 1)
    assert analyser.hears(B, 0, idle=LATENESS + 1) == 5000


def test_a_dead_router_holds_rows_for_its_successor_but_not_for_ever():
    analyser = Analyser()
    analyser.hears(B, 1000, idle=0)
    for second in range(1, PATIENCE_SECONDS + 1):
        assert analyser.hears(A, 1000 + second, idle=0, at=second) == 1000 - LATENESS
    assert analyser.hears(A, 2000, idle=0, at=PATIENCE_SECONDS + 1) == 2000 - LATENESS
    assert analyser.hears(B, 1500, at=PATIENCE_SECONDS + 2) == 1500 - LATENESS


def test_after_an_outage_of_all_routers_the_first_back_does_not_run_ahead():
    analyser = Analyser()
    analyser.hears(A, 1000, idle=0)
    analyser.hears(B, 1000, idle=0)
    assert analyser.hears(A, 4600, at=3600) == 1000 - LATENESS


def test_a_deleted_raw_partition_is_not_waited_for():
    analyser = Analyser()
    analyser.hears(B, 1000)
    assert analyser.hears(A, 2000, partitions=1) == 2000 - LATENESS


def test_a_partition_waits_while_it_leads_by_too_much():
    alignment, lags = WatermarkAlignment(1, {A: 1000, B: 1001 + LEAD_ROWS}, now=0), {A: 5, B: 5}
    assert alignment.to_pause(lags, 0) == {B}
    assert alignment.to_pause({A: 0, B: 5}, 0) == set()
    alignment.delivered(A, 1010, 1)
    assert alignment.to_pause(lags, 1) == set()


def test_a_router_waits_for_a_slower_one_unless_that_is_stuck():
    alignment, lags = WatermarkAlignment(1, {A: 5000}, now=0), {A: 5}
    for now, offset in ((0, 7), (STUCK_SECONDS, 8), (1.5 * STUCK_SECONDS, 8)):
        alignment.note_peers([(C, 1000, offset)], now)
        assert alignment.to_pause(lags, now) == {A}
        assert alignment.progress(lags, now, replaying={A}) == [Progress(A, 5000, None, True)]
    assert alignment.to_pause(lags, 2 * STUCK_SECONDS) == set()


def test_a_partition_that_delivers_nothing_stops_holding_the_others():
    alignment, lags = WatermarkAlignment(1, {A: 1000, B: 5000}, now=0), {A: 5, B: 5}
    assert alignment.to_pause(lags, STUCK_SECONDS - 1) == {B}
    assert alignment.to_pause(lags, STUCK_SECONDS) == set()
    assert alignment.progress(lags, STUCK_SECONDS, replaying={A})[0].idle == STUCK_SECONDS
