from dataclasses import replace
from typing import get_args

import msgspec
import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import rootward
from rootward.diagnose.pipeline import diagnose
from rootward.model.methods import Method
from tests.support.incidents import (
    CALLS,
    OUTCOME,
    STEP,
    Incident,
    System,
    named,
    services,
)

seeded = settings(max_examples=20)
seeds = st.integers(0, 2**32 - 1)


def busy(seed):
    """Several faults, shared traffic and gaps; with a long baseline, a structure too."""
    incident = Incident(seed, normal_rows=(60, 600)[seed % 2])
    rng = incident.rng
    incident.add_quiet(20)
    visitors = 3 * incident.noise()
    for service in ("web", "api", "db", "mail"):
        incident.add(f"{service}/requests")[:] += visitors * rng.random()
        incident.add(f"{service}/cpu", rng.choice([0, rng.uniform(3, 30)]))
    upstream = 0
    for service in ("db", "api", "web"):
        own = rng.exponential(size=len(incident.during))
        own += rng.choice([0, 15]) * incident.during
        upstream = incident.columns[f"{service}/latency"] = own + upstream
    incident.columns["mail/cpu"][rng.random(len(incident.during)) < 0.2] = np.nan
    return incident


def answer(diagnosis, rename=str):
    ranking = [
        (rename(e.service), e.role, e.finding, e.score, e.share, [one.series for one in e.evidence])
        for e in diagnosis.ranking
    ]
    return diagnosis.status, diagnosis.confidence, diagnosis.onset, ranking


@seeded
@given(seeds)
def test_the_order_of_the_series_does_not_matter(seed):
    incident = busy(seed)
    expected = incident.diagnose()
    names = incident.rng.permutation(list(incident.columns)).tolist()
    incident.columns = {name: incident.columns[name] for name in names}
    assert incident.diagnose() == expected


@seeded
@given(seeds)
@example(2**30 + 1)
def test_the_names_of_the_services_do_not_matter(seed):
    incident = busy(seed)
    window = incident.window()
    old = sorted({series.service for series in window.series})
    new = dict(zip(old, map("memory-error-{}".format, incident.rng.permutation(99)), strict=False))
    series = [
        msgspec.structs.replace(s, service=new[s.service], name=f"{new[s.service]}/{s.metric}")
        for s in window.series
    ]
    start = STEP * incident.normal_rows
    renamed = diagnose(replace(window, series=series), series[0].name, start=start)
    assert answer(renamed) == answer(incident.diagnose(), new.get)


@seeded
@given(seeds)
def test_units_do_not_matter_if_series_that_are_compared_share_one(seed):
    incident = busy(seed)
    expected = answer(incident.diagnose())
    shared = {name: incident.rng.uniform(-12, 12) for name in ("latency", "errors", "requests")}
    for name, values in incident.columns.items():
        values *= 10 ** shared.get(name.partition("/")[2], incident.rng.uniform(-12, 12))
    assert answer(incident.diagnose()) == expected


def add_awkward(incident):
    rows = np.arange(len(incident.during))
    incident.columns |= {
        "flat/cpu": np.full(len(rows), 0.1),
        "zero/errors": np.zeros(len(rows)),
        "empty/requests": np.full(len(rows), np.nan),
        "early/value": np.where(rows < 30, 1.0, np.nan),
        "late/value": np.where(incident.during, 1.0, np.nan),
        "huge/requests": 1e300 * incident.noise(),
        "tiny/requests": 1e-320 * incident.noise(),
        "high/latency": 1e12 + incident.noise(),
        "infinite/latency": np.where(rows % 7, incident.noise(), np.inf),
        "twin/cpu": incident.add("twin/memory"),
        "web/requests": np.ones(len(rows)),
    }
    incident.add("gappy/cpu")[rows % 5 > 0] = np.nan


def assert_finite(value):
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        for part in value:
            assert_finite(part)
    else:
        assert not isinstance(value, float) or np.isfinite(value)


def test_awkward_series_are_skipped_or_ignored():
    incident = Incident()
    add_awkward(incident)
    incident.add("db/cpu", 20)
    diagnosis = incident.diagnose()
    assert (diagnosis.status, services(diagnosis)[0]) == ("found", "db")
    assert {skipped.reason: skipped.examples for skipped in diagnosis.skipped} == {
        "no values in the incident": ("early/value", "empty/requests", "huge/requests"),
        "too little history": ("late/value",),
    }


@pytest.mark.parametrize("name", ["api/latency", "db/requests"])
def test_a_vanishingly_small_series_on_the_trail_does_not_overflow(name):
    system = System(delay={"db": 0.3}, load={"web": 3})
    system.scale('errors_total{service="db"}', 5, 9)
    system.columns[name] *= 1e-310
    assert_finite(msgspec.to_builtins(system.diagnose()))


@pytest.mark.parametrize("method", get_args(Method))
@pytest.mark.parametrize("incident_rows", [1, 40])
@pytest.mark.parametrize("start", [None, 120 * STEP])
def test_any_series_can_be_the_outcome(method, incident_rows, start):
    incident = Incident(incident_rows=incident_rows)
    add_awkward(incident)
    window = incident.window()
    for outcome in incident.columns:
        assert_finite(msgspec.to_builtins(diagnose(window, outcome, start=start, method=method)))


@pytest.mark.parametrize("method", get_args(Method))
def test_an_outcome_alone_has_no_cause(method):
    diagnosis = Incident().diagnose(method=method)
    assert (diagnosis.status, named(diagnosis)) == ("inconclusive", [])


def test_the_verdict_stays_small_when_everything_changes():
    incident = Incident()
    for i in range(3000):
        incident.add(f"service{i // 10}/cpu{i % 10}", 30)
    assert len(msgspec.json.encode(incident.diagnose())) < 20_000


def test_a_table_gives_the_answer_of_its_window():
    system = System(delay={"db": 0.3}, load={"web": 3})
    first = 1_800_000_000
    table = pd.DataFrame({"time": first + system.window().times, **system.columns})
    verdict = rootward.analyze(table, OUTCOME, first + 120 * STEP, graph=list(CALLS))
    expected = system.diagnose()
    assert (named(verdict), verdict.confidence) == (named(expected), expected.confidence)
    assert verdict.ranking[0].evidence[0].onset == first + 120 * STEP
