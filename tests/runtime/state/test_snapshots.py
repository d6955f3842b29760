import os
import random
import zipfile
from pathlib import Path

import msgspec
import numpy as np
import pytest

from rootward.engine.engine import Engine
from rootward.ingest.batch import Partition
from rootward.ingest.kafka.bookmark import Bookmark
from rootward.ingest.recording import batched, read_recording
from rootward.model.errors import InputError
from rootward.publish.delivery.outbox import SavedOutbox
from rootward.publish.pages import report_page
from rootward.runtime.state.archive import (
    FORMAT_VERSION,
    DamagedError,
    read_snapshot,
    write_snapshot,
)
from rootward.runtime.state.saved import SavedShard, Snapshot
from rootward.runtime.state.snapshot_store import SnapshotStore
from rootward.simulate.cluster import shop
from tests.support.cluster import small_shop
from tests.support.downloads import analysed_again, answer
from tests.support.snapshots import resumed, snapshot_after
from tests.support.streams import LATENCY_SLO, config, held, replayed, slow_database

RECORDS = list(slow_database(rows=260))
MID_INCIDENT = 7 * 190
FIXTURES = Path(__file__).parent / "format-1"


@pytest.fixture
def path(tmp_path):
    write_snapshot(tmp_path / "snapshot.npz", snapshot_after(RECORDS[:MID_INCIDENT])[0])
    return tmp_path / "snapshot.npz"


@pytest.mark.parametrize("seed", range(4))
def test_a_stop_at_any_record_changes_no_verdict(tmp_path, seed):
    records = small_shop("payment-errors", seed)
    settings = {"slos": [*shop.CONFIG["slos"], {"name": "usual", "series": LATENCY_SLO["series"]}]}
    cut = random.Random(seed).randrange(int(0.58 * len(records)), len(records))
    snapshot, before = snapshot_after(records[:cut], **settings)
    write_snapshot(tmp_path / "snapshot.npz", snapshot)
    _, after = resumed(
        read_snapshot(tmp_path / "snapshot.npz"), batched(records[cut:], "test"), **settings
    )
    assert before + after == replayed(records, **settings)[1]
    assert any(verdict.state == "resolved" for verdict in before + after)


@pytest.mark.parametrize("row", [163, 210], ids=["pending", "recovering"])
def test_a_stop_in_a_run_of_rows_delays_no_verdict(row):
    snapshot, before = snapshot_after(RECORDS[: 7 * row])
    assert snapshot.shard.engine.watches[0].streak
    _, after = resumed(snapshot, batched(RECORDS[7 * row :], "test"))
    assert before + after == replayed(RECORDS)[1]


def test_a_restored_engine_holds_all_that_was_saved(path):
    saved, engine = read_snapshot(path).shard.engine, Engine(config())
    engine.restore(saved)
    np.testing.assert_equal(
        *(msgspec.to_builtins(one, enc_hook=np.ndarray.tolist) for one in (engine.saved(), saved))
    )


def test_any_flipped_bit_or_cut_is_noticed_or_harmless(path):
    whole, rng = path.read_bytes(), random.Random(0)
    expected = resumed(read_snapshot(path), batched(RECORDS[MID_INCIDENT:], "test"))[1]
    noticed = 0
    for _ in range(60):
        at = rng.randrange(len(whole))
        flipped = whole[:at] + bytes([whole[at] ^ 1 << rng.randrange(8)]) + whole[at + 1 :]
        path.write_bytes(rng.choice([flipped, whole[:at]]))
        try:
            snapshot = read_snapshot(path)
        except DamagedError:
            noticed += 1
        else:
            assert resumed(snapshot, batched(RECORDS[MID_INCIDENT:], "test"))[1] == expected
    assert noticed > 40


def test_damage_that_only_shortens_an_array_is_noticed(path):
    series, rows = read_snapshot(path).shard.reports[0].chart_data.values.shape
    path.write_bytes(path.read_bytes().replace(b"(%d, %d)" % (series, rows), b"(1, %d)" % rows))
    with pytest.raises(DamagedError):
        read_snapshot(path)


def test_a_snapshot_from_a_newer_version_is_refused_untouched(tmp_path):
    np.savez(tmp_path / "snapshot.npz", format=np.array(FORMAT_VERSION + 1))
    before = (tmp_path / "snapshot.npz").read_bytes()
    with pytest.raises(InputError, match="newer"):
        SnapshotStore(tmp_path).load()
    assert (tmp_path / "snapshot.npz").read_bytes() == before


def test_a_snapshot_holds_no_pickle(path):
    with zipfile.ZipFile(path) as archive:
        members = [np.load(archive.open(name), allow_pickle=False) for name in archive.namelist()]
    assert {member.dtype.kind for member in members} <= set("biuf")


def test_two_agents_cannot_share_a_folder(tmp_path):
    first = SnapshotStore(tmp_path)
    with pytest.raises(InputError, match="another agent"):
        SnapshotStore(tmp_path)
    assert first.load() is None


def test_a_removed_slo_resolves_and_a_new_one_has_a_past(path):
    new = {**LATENCY_SLO, "name": "renamed"}
    _, verdicts = resumed(read_snapshot(path), batched(RECORDS[MID_INCIDENT:], "t"), slos=[new])
    assert (verdicts[0].slo, verdicts[0].state) == ("latency", "resolved")
    assert (verdicts[-1].slo, verdicts[-1].state) == ("renamed", "resolved")
    assert verdicts[-1].outcome.before == pytest.approx(0.16, abs=0.01)


def test_series_that_are_now_excluded_go_and_the_rest_stay(path):
    rest = batched(RECORDS[MID_INCIDENT:], "test")
    changes = {"exclude": ['{service="cache"}'], "baseline": "2h"}
    run, _ = resumed(read_snapshot(path), rest, **changes)
    assert np.isfinite(held(run, 'disk_wait_seconds{service="db"}')).all()
    assert all(series.service != "cache" for series in run.engine.table.series if series)


def test_the_snapshot_and_recording_of_format_1_still_open():
    snapshot = read_snapshot(FIXTURES / "snapshot.npz")
    [report] = snapshot.shard.reports
    assert (report.verdict.state, report.chart_data.values.shape[1]) == (
        "firing",
        len(report.chart_data.times),
    )
    assert answer(analysed_again(report_page(report))) == answer(report.verdict)
    assert sum(offset for _, offset in snapshot.shard.positions) == MID_INCIDENT
    assert len(snapshot.outbox.sinks["webhook"].waiting) == 1
    run, verdicts = resumed(snapshot, read_recording(FIXTURES / "rest.jsonl.gz"))
    assert (verdicts[-1].id, verdicts[-1].state) == (report.verdict.id, "resolved")
    assert np.isfinite(held(run, 'disk_wait_seconds{service="db"}')).sum() == 260


def stored_fields(path):
    """Each field's place and value, as the file has them."""

    def walk(node, place):
        if isinstance(node, dict | list):
            for key, child in node.items() if isinstance(node, dict) else enumerate(node):
                yield from walk(child, (*place, key))
        else:
            # An array is stored under a number, which depends on how many came before it.
            is_array = isinstance(node, str) and node.isdigit() and node in arrays
            yield place, arrays[node].tobytes() if is_array else repr(node)

    with np.load(path) as arrays:
        return set(walk(msgspec.msgpack.decode(arrays["contents"].tobytes()), ()))


def test_no_field_of_format_1_is_lost_to_a_default(tmp_path):
    write_snapshot(tmp_path / "again.npz", read_snapshot(FIXTURES / "snapshot.npz"))
    lost = stored_fields(FIXTURES / "snapshot.npz") - stored_fields(tmp_path / "again.npz")
    # Format 2 finds the stream's time from the next samples, and has no use for these tallies.
    retired = ("heard_at", "first_heard_at", "turns", "barred", "heard")
    assert {place[3:] for place, _ in lost} == {("clock", name) for name in retired}


def test_a_bare_offset_is_checked_against_the_time_of_its_snapshot(tmp_path):
    bare, marked, kept = Partition("metrics", 0), Partition("metrics", 1), Bookmark("id", 5)
    shard = SavedShard(positions=[(bare, 10), (marked, 20)], bookmarks=[(marked, kept)])
    write_snapshot(tmp_path / "snapshot.npz", Snapshot(shard, SavedOutbox()))
    os.utime(tmp_path / "snapshot.npz", (1000, 1000))
    loaded = SnapshotStore(tmp_path).load().shard
    assert dict(loaded.bookmarks) == {bare: Bookmark(None, 1000), marked: kept}
