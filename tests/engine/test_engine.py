import os
import random
from copy import deepcopy

import numpy as np
import pytest

from rootward.baseline.moments import StoredMoments
from rootward.baseline.working_set import WorkingSet
from rootward.diagnose.pipeline import Result
from rootward.engine import analyst
from rootward.model.verdict import Diagnosis, RankedService
from tests.support.agent import rootward, write_config
from tests.support.streams import LATENCY_SLO, T, record, replayed, slow_database


def test_an_incident_is_explained_and_then_resolved_under_one_id():
    _, verdicts = replayed(slow_database(rows=260))
    first, last = verdicts[0], verdicts[-1]
    assert {verdict.id for verdict in verdicts} == {f"latency-{T + 161 * 15}"}
    assert [verdict.revision for verdict in verdicts] == list(range(1, len(verdicts) + 1))
    assert (first.state, first.ranking[0].service) == ("firing", "db")
    assert (last.state, last.status, last.ranking[0].service) == ("resolved", "found", "db")
    assert last.onset == T + 160 * 15


def test_a_revision_is_published_only_when_the_answer_changes(monkeypatch):
    answers = iter(["db", "db", "cache", "cache", "cache", "cache"])

    def analyse(inputs, *_):
        entry = RankedService(service=next(answers), role="cause", score=1, share=None, evidence=())
        return Result(inputs, Diagnosis(onset=None, status="found", reason="", ranking=(entry,)))

    monkeypatch.setattr(analyst, "analyse", analyse)
    _, verdicts = replayed(slow_database())
    assert [(v.revision, v.ranking[0].service) for v in verdicts] == [(1, "db"), (2, "cache")]


def test_a_failed_analysis_says_so_and_ranks_nothing(monkeypatch):
    monkeypatch.setattr(analyst, "analyse", lambda *_, **__: 1 / 0)
    replay, [verdict] = replayed(slow_database())
    assert (verdict.status, verdict.ranking) == ("inconclusive", ())
    assert "failed" in verdict.reason
    assert replay.analyst.failures > 0


def test_a_breach_just_after_the_first_start_is_reported_without_a_ranking():
    _, verdicts = replayed(slow_database(rows=12, faulty=range(4, 12), step=10), step="10s")
    assert [(v.status, v.ranking) for v in verdicts] == [("insufficient_data", ())]


def test_an_earlier_incident_does_not_blunt_the_baseline():
    _, verdicts = replayed(slow_database(rows=330, faulty={*range(100, 220), *range(300, 330)}))
    last = verdicts[-1]
    assert (last.state, last.onset, last.status) == ("firing", T + 300 * 15, "found")
    assert last.ranking[0].evidence[0].before < 0.02


def test_a_lasting_change_becomes_the_new_normal():
    rows = 120 + 1440 + 20
    records = [*slow_database(rows, faulty=range(rows - 20, rows))]
    records += [
        record("replicas", 15 * row, 3 + (row >= 120), service="mail") for row in range(rows)
    ]
    _, verdicts = replayed(records)
    assert verdicts[-1].ranking[0].service == "db"
    assert all(entry.service != "mail" for verdict in verdicts for entry in verdict.ranking)


def test_an_incident_that_lasts_half_a_baseline_joins_it():
    rng, records = np.random.default_rng(0), []
    for row in range(640):
        wait = rng.normal(0.01, 0.001) + 0.1 * (row >= 120) + 0.5 * (row >= 630)
        records.append(record("disk_wait_seconds", 15 * row, wait, service="db"))
        records.append(record("request_seconds", 15 * row, rng.normal(wait, 0.001), service="web"))
    adaptive = {"name": "latency", "series": LATENCY_SLO["series"]}
    last = replayed(records, slos=[adaptive], baseline="2h")[1][-1]
    assert (last.onset, last.status) == (T + 630 * 15, "found")
    assert last.outcome.before == pytest.approx(0.11, abs=0.005)


def test_a_stream_that_resumes_after_a_year_is_followed():
    old = [record("request_seconds", -365 * 86400 + 15 * n, 0.1, service="web") for n in range(9)]
    assert replayed([*old, *slow_database()])[1] == replayed(slow_database())[1]


@pytest.mark.process
def test_replays_agree_whatever_the_hash_seed_and_the_order_of_series(tmp_path):
    config = write_config(tmp_path, {"slos": [LATENCY_SLO]})
    records, outputs = list(slow_database(rows=260)), set()
    for seed in range(5):
        random.Random(seed).shuffle(records)
        (tmp_path / "records.jsonl").write_bytes(b"\n".join(records))
        env = {**os.environ, "PYTHONHASHSEED": str(seed)}
        result = rootward(
            "replay", tmp_path / "records.jsonl", "--config", config, "--json", env=env
        )
        outputs.add(result.stdout)
    assert len(outputs) == 1
    assert '"found"' in outputs.pop()


def two_faults_on_one_chain():
    """db -> api -> web, and db -> mail. Only cross-regression tells api's own part from db's."""
    own = np.random.default_rng(1).exponential(size=(4, 1000))
    own[:2, 960:] += [[9], [3]]
    db, api, web = own[:3].cumsum(axis=0)
    levels = {"db": db, "api": api, "web": web, "mail": db + own[3]}
    for row in range(1000):
        for service, values in levels.items():
            yield record("level", 15 * row, values[row], service=service)


def test_stored_moments_are_used_and_give_the_verdict_that_the_ring_alone_gives(monkeypatch):
    def verdicts():
        slo = {"name": "level", "series": 'level{service="web"}', "above": 12}
        return replayed(two_faults_on_one_chain(), slos=[slo])[1]

    def without_cross_moments(working_set):
        stored = deepcopy(as_stored(working_set))
        for block in stored.blocks:
            block.moments.comoments[~np.eye(2 * len(block.names), dtype=bool)] = 0
        return stored

    as_stored, with_moments = WorkingSet.stored, verdicts()
    shares = {entry.service: entry.share for entry in with_moments[-1].ranking}
    assert shares == pytest.approx({"db": 0.75, "api": 0.25, "mail": None}, abs=0.05)
    monkeypatch.setattr(WorkingSet, "stored", lambda _: StoredMoments())
    assert verdicts() == with_moments
    monkeypatch.setattr(WorkingSet, "stored", without_cross_moments)
    assert verdicts() != with_moments
