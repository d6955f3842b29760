import time
from threading import Event

from rootward.engine import analyst
from rootward.ingest.recording import batched
from rootward.runtime.live.worker import TimeLimit
from rootward.runtime.replay import Replay
from rootward.runtime.state.saved import SavedShard
from tests.support.live_engine import streamed
from tests.support.streams import LATENCY_SLO, T, config, replayed, slow_database

SCOPED = {"scope_label": "namespace"}


def namespaces():
    yield from slow_database(260, culprit="db", namespace="eu")
    yield from slow_database(260, culprit="cache", seed=1, namespace="us")
    yield from slow_database(260, faulty=(), seed=2, namespace="calm")


def test_one_slo_serves_each_scope_with_a_baseline_of_its_own():
    run, verdicts = replayed(namespaces(), **SCOPED)
    ended = {v.id: (v.scope, [e.service for e in v.ranking]) for v in verdicts if v.resolved}
    assert ended == {
        f"latency-eu-{T + 161 * 15}": ("eu", ["db"]),
        f"latency-us-{T + 161 * 15}": ("us", ["cache"]),
    }
    assert verdicts[0].ranking[0].evidence[0].series == "disk_wait_seconds"
    assert {slo.scope for slo in run.engine.status().slos} == {"eu", "us", "calm"}


def test_scopes_are_capped_and_one_that_is_gone_makes_room():
    run, _ = replayed(namespaces(), **SCOPED, limits={"scopes": 2})
    assert [slo.unjudged for slo in run.engine.status().slos] == [None, None, "scope_limit"]
    assert run.engine.dropped["scope_limit"] == 1
    records = [*slow_database(20, faulty=(), namespace="old"), *slow_database(260, namespace="new")]
    run, _ = replayed(records, **SCOPED, baseline="15m")
    assert [slo.scope for slo in run.engine.status().slos] == ["new"]


def test_a_new_owner_carries_on_under_the_same_id_and_repeats_nothing():
    records = list(slow_database(rows=330, faulty={*range(100, 120), *range(260, 290)}))
    _, undisturbed = replayed(records)
    published, saved = undisturbed[:-1], SavedShard.after(undisturbed[-3:-1])
    assert [verdict.state for verdict in published] == ["firing", "resolved", "firing"]
    heir = Replay(config())
    heir.analyst.reports = {report.verdict.id: report for report in saved.reports}
    heir.engine.restore(saved.engine)
    [last] = heir.verdicts(batched(records[7 * 50 :], "log"))
    expected = undisturbed[-1]
    assert (last.id, last.revision, last.resolved) == (expected.id, 2, expected.resolved)


def test_an_incident_that_never_ends_stops_costing_anything(monkeypatch):
    analyses, analyse = [], analyst.analyse
    monkeypatch.setattr(analyst, "analyse", lambda *a: analyses.append(1) or analyse(*a))
    run, verdicts = streamed(slow_database(3000, faulty=range(160, 3000)), 500, baseline="1h")
    assert [(v.state, v.ranking[0].service) for v in verdicts] == [("firing", "db")]
    assert len(analyses) < 10
    assert len(run.engine.store.ring) < 300


def test_an_analysis_that_overruns_says_so_and_the_next_is_tried(monkeypatch):
    calls, release, analyse = [], Event(), analyst.analyse

    def stuck_once(*arguments, **options):
        if not calls:
            calls.append(time.monotonic())
            release.wait(60)
        return analyse(*arguments, **options)

    monkeypatch.setattr(analyst, "analyse", stuck_once)
    run = Replay(config())
    run.analyst = analyst.Analyst(config(), (), TimeLimit(3))
    first, second = run.verdicts(batched(slow_database(), "test"))
    release.set()
    assert (first.status, first.ranking, "too long" in first.reason) == ("inconclusive", (), True)
    assert (second.revision, second.status) == (2, "found")


def test_many_incidents_keep_their_charts_but_only_so_much_data_to_download(monkeypatch):
    slos = [{**LATENCY_SLO, "name": f"slo-{n}"} for n in range(3)]
    [one] = replayed(slow_database())[0].analyst.reports.values()
    monkeypatch.setattr(analyst, "MOST_EXTRACT_BYTES", 2 * one.extract.differences.nbytes)
    reports = replayed(slow_database(), slos=slos)[0].analyst.reports.values()
    assert [(bool(r.chart_data), bool(r.extract)) for r in reports].count((True, True)) == 2
    assert all(report.chart_data for report in reports)
