import pytest

from tests.support.incidents import OUTCOME, Incident, roles, services

CALLS = [("web", "api"), ("api", "proxy"), ("proxy", "db")]


def slow_chain(api, db):
    incident = Incident()
    incident.add("api/latency", api)
    incident.add("db/latency", db)
    return incident


def first(diagnosis):
    return diagnosis.ranking[0].service, diagnosis.ranking[0].score


def test_a_callee_explains_its_callers_across_an_unmeasured_hop():
    incident = slow_chain(api=80, db=40)
    assert services(incident.diagnose())[0] == "api"
    diagnosis = incident.diagnose(graph=CALLS)
    assert roles(diagnosis) == {"db": "cause", "api": "symptom"}
    assert diagnosis.ranking[0].path == ("db", "proxy", "api", "web")


def test_a_callee_that_barely_moved_explains_nothing():
    incident = slow_chain(api=200, db=3)
    assert first(incident.diagnose(graph=CALLS)) == ("api", incident.diagnose().ranking[0].score)


@pytest.mark.parametrize(
    "graph",
    [
        [(callee, caller) for caller, callee in CALLS],
        [*CALLS, ("db", "api")],
        [("web", "api")],
        [("web", "web"), ("a", "b")],
    ],
    ids=["backwards", "cyclic", "partial", "unrelated"],
)
def test_a_wrong_graph_keeps_the_right_answer(graph):
    incident = slow_chain(api=40, db=80)
    assert first(incident.diagnose(graph=graph)) == ("db", incident.diagnose().ranking[0].score)


def test_without_a_graph_the_nesting_of_latencies_shows_the_callee():
    incident = Incident(normal_rows=600)
    inner = incident.add("db/latency", 60)
    for caller in ("api/latency", OUTCOME):
        inner = incident.columns[caller] = inner + incident.noise()
    incident.columns["api/latency"] += 60 * incident.during
    assert roles(incident.diagnose(method="shift")) == {"db": "cause", "api": "symptom"}


def test_series_that_name_their_callee_are_a_graph():
    incident = slow_chain(api=80, db=40)
    for caller, callee in [("web", "api"), ("api", "db")]:
        incident.add(f'client_latency{{service="{caller}",peer_service="{callee}"}}', 30)
    diagnosis = incident.diagnose()
    assert roles(diagnosis) == {"db": "cause", "api": "symptom"}
    assert diagnosis.ranking[0].path == ("db", "api", "web")
