import pytest

from rootward.model.verdict import AT_OR_BEHIND
from tests.support.incidents import CALLS, Incident, System, named


@pytest.mark.parametrize("graph", [CALLS, ()], ids=["graph", "no graph"])
@pytest.mark.parametrize("search_delay", [0.3, 0.2])
@pytest.mark.parametrize("other", ["api", "db"])
def test_two_independent_faults_are_two_causes(other, search_delay, graph):
    diagnosis = System(delay={other: 0.3, "search": search_delay}).diagnose(graph=graph)
    assert {name for _, name, _ in named(diagnosis)} == {other, "search"}
    assert "also played a part" in diagnosis.reason


@pytest.mark.parametrize("graph", [CALLS, ()], ids=["graph", "no graph"])
def test_one_fault_that_slows_a_chain_is_one_cause(graph):
    diagnosis = System(delay={"db": 0.3}).diagnose(graph=graph)
    assert named(diagnosis) == [("service", "db", AT_OR_BEHIND)]


def test_a_fault_that_adds_a_fiftieth_of_the_delay_is_no_second_cause():
    diagnosis = System(delay={"db": 1, "search": 0.02}).diagnose()
    assert named(diagnosis) == [("service", "db", AT_OR_BEHIND)]


def test_a_tie_names_the_rivals():
    incident = Incident()
    incident.columns["db/latency"] = incident.add("api/latency", 50)
    diagnosis = incident.diagnose()
    assert (diagnosis.status, named(diagnosis)) == ("inconclusive", [])
    assert "api and db changed about equally" in diagnosis.reason


@pytest.mark.parametrize("quiet", [0, 100, 1000])
def test_series_that_did_not_change_take_nothing_from_the_one_that_did(quiet):
    incident = Incident()
    incident.add("db/latency", 20)
    incident.add_quiet(quiet)
    assert named(incident.diagnose()) == [("service", "db", AT_OR_BEHIND)]
