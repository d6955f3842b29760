import math

import pytest

from rootward.ingest.batch import Partition
from rootward.ingest.kafka.pacing import Pacer

A, B = Partition("metrics", 0), Partition("metrics", 1)


def test_rows_wait_for_the_slowest_partition_with_unread_records():
    pacer = Pacer(lateness=30)
    pacer.delivered(A, 9000, now=0)
    assert pacer.watermark(9000, {A: 0, B: 500}, now=0) == -math.inf
    pacer.delivered(B, 1000, now=5)
    assert pacer.watermark(9000, {A: 0, B: 400}, now=5) == 970


def test_an_idle_partition_holds_rows_back_only_for_a_moment():
    pacer = Pacer(lateness=30)
    pacer.delivered(A, 9000, now=0)
    assert pacer.watermark(9000, {A: 0, B: 0}, now=0) == -math.inf
    assert pacer.watermark(9000, {A: 0, B: 0}, now=3) == 8970


def test_a_partition_that_never_delivers_stops_counting():
    pacer = Pacer(lateness=30)
    for now in (0, 30, 61):
        pacer.delivered(A, 9000 + now, now)
        watermark = pacer.watermark(9000 + now, {A: 0, B: 5}, now)
    assert watermark == 9030


def test_silence_closes_the_last_rows_but_an_outage_does_not():
    quiet, cut_off = Pacer(lateness=30), Pacer(lateness=30)
    for pacer in (quiet, cut_off):
        pacer.delivered(A, 9000, now=0)
    cut_off.interrupted(now=40)
    assert quiet.watermark(9000, {A: 0}, now=40) == 9010
    assert cut_off.watermark(9000, {A: 0}, now=40) == 8970


@pytest.mark.parametrize(
    "excuse", [lambda pacer: pacer.delivered(B, None, 50), lambda pacer: pacer.interrupted(50)]
)
def test_a_partition_that_delivered_or_could_not_is_still_waited_for(excuse):
    pacer = Pacer(lateness=30)
    pacer.delivered(B, 1000, now=0)
    pacer.watermark(9000, {B: 5}, now=0)
    excuse(pacer)
    assert pacer.watermark(9000, {B: 5}, now=61) == 970
