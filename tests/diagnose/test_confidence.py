import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rootward.diagnose.confidence import FOUND
from rootward.diagnose.pipeline import diagnose
from rootward.model.verdict import AT_OR_BEHIND
from tests.support.incidents import (
    CALLS,
    OUTCOME,
    STEP,
    Incident,
    System,
    named,
    roles,
    services,
)


def test_an_unchanged_outcome_has_no_cause_but_changes_are_listed():
    incident = Incident()
    incident.add(OUTCOME)
    incident.add("db/cpu", 30)
    diagnosis = incident.diagnose()
    assert (diagnosis.status, services(diagnosis)[0]) == ("inconclusive", "db")
    assert "not clearly different" in diagnosis.reason


def test_a_service_none_of_whose_series_changed_is_no_suspect():
    incident = Incident()
    incident.add(OUTCOME)
    incident.add("db/cpu", 30)
    assert services(incident.diagnose()) == ["db"]


def test_the_outcomes_relations_give_no_finding():
    incident = Incident()
    incident.add("web/latency_p50", 50)
    first = incident.diagnose().ranking[0]
    assert (first.service, first.finding) == ("web", AT_OR_BEHIND)


@pytest.mark.parametrize("graph", [CALLS, ()], ids=["graph", "no graph"])
@pytest.mark.parametrize(
    "missing", [["latency"], ["latency", "cpu", "requests"]], ids=["one", "all"]
)
def test_a_callee_with_no_values_lowers_the_confidence_in_its_caller(missing, graph):
    system = System(delay={"api": 0.3})
    seen = system.diagnose(graph=graph)
    for metric in missing:
        system.columns[f"db/{metric}"][system.during] = np.nan
    unseen = system.diagnose(graph=graph)
    assert roles(seen)["api"] == "cause"
    assert roles(unseen)["api"] != "cause"
    assert "db" in unseen.reason


def test_missing_values_of_a_service_that_it_does_not_call_cast_no_doubt():
    system = System(delay={"api": 0.3})
    system.columns["search/latency"][system.during] = np.nan
    assert named(system.diagnose()) == [("service", "api", AT_OR_BEHIND)]


@pytest.mark.parametrize("is_searched", [False, True], ids=["given", "searched"])
def test_eight_normal_rows_rank_and_seven_do_not(is_searched):
    options = {"start": None} if is_searched else {}
    enough = System(delay={"db": 0.3}, normal_rows=8).diagnose(**options)
    assert services(enough)[:1] == ["db"]
    too_few = System(delay={"db": 0.3}, normal_rows=7).diagnose(**options)
    assert (too_few.ranking, too_few.confidence) == ((), None)
    # The search itself needs eight rows to tell an onset from.
    assert too_few.status == ("inconclusive" if is_searched else "insufficient_data")


@pytest.mark.parametrize("cpu", [1, 5], ids=["no finding", "finding"])
@pytest.mark.parametrize("seed", range(3))
def test_fewer_normal_rows_give_no_more_confidence(seed, cpu):
    system = System(delay={"db": 0.3}, seed=seed)
    system.columns["db/cpu"][system.during] *= cpu
    window, confidences = system.window(), []
    for rows in (120, 30, 15, 8):
        window.normal[: 120 - rows] = False
        confidences.append(diagnose(window, OUTCOME, start=120 * STEP, graph=CALLS).confidence)
    assert np.diff(confidences).max() < 0.03
    assert cpu > 1 or confidences[-1] < confidences[0] - 0.1


faults = st.dictionaries(
    st.sampled_from(["web", "api", "db", "search"]), st.floats(0, 1), max_size=2
)


@settings(max_examples=80)
@given(faults, faults, st.sampled_from([6, 8, 20, 60]), st.booleans(), st.booleans())
def test_the_status_and_the_roles_follow_from_the_confidence(delay, load, rows, has_graph, has_gap):
    system = System(delay, {name: 1 + 4 * part for name, part in load.items()}, normal_rows=rows)
    system.columns["db/latency"][system.during & has_gap] = np.nan
    diagnosis = system.diagnose(graph=CALLS if has_graph else ())
    assert (diagnosis.confidence is None) == (not diagnosis.ranking)
    confidence = diagnosis.confidence or 0
    assert 0 <= confidence <= 1
    assert (diagnosis.status == "found") == (confidence >= FOUND) == bool(named(diagnosis))
    assert sum(entry.score for entry in diagnosis.ranking) <= 1.01


def test_a_count_of_failures_that_went_with_a_restart_casts_no_doubt():
    system = System()
    outcome = 'failures_total{service="web"}'
    failures = system.varying(20, 0.1) * system.during
    system.columns[outcome] = failures
    system.columns['failures_total{service="api"}'] = failures * system.varying(1, 0.01)
    system.columns['failures_total{service="db"}'] = np.where(np.arange(128) < 60, 0, np.nan)
    diagnosis = diagnose(system.window(), outcome, start=STEP * system.normal_rows, graph=CALLS)
    assert named(diagnosis) == [("service", "api", AT_OR_BEHIND)]
