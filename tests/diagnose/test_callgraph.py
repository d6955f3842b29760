import pytest

from tests.support.incidents import Incident, roles, services

CHAIN = [("web", "api"), ("api", "proxy"), ("proxy", "db")]


def slow_chain(api, db):
    incident = Incident()
    incident.add("api/latency", api)
    incident.add("db/latency", db)
    return incident


def test_a_callee_explains_its_callers_across_an_unmeasured_hop():
    diagnosis = slow_chain(api=40, db=40).diagnose(graph=CHAIN)
    assert roles(diagnosis).items() >= {"db": "cause", "api": "symptom"}.items()
    assert diagnosis.ranking[0].path == ("db", "proxy", "api", "web")


def test_a_callee_that_barely_moved_explains_nothing():
    assert roles(slow_chain(api=200, db=3).diagnose(graph=CHAIN))["api"] == "cause"


@pytest.mark.parametrize(
    "graph",
    [
        [(callee, caller) for caller, callee in CHAIN],
        [*CHAIN, ("db", "api")],
        [("web", "api")],
        [("web", "web"), ("a", "b")],
    ],
    ids=["backwards", "cyclic", "partial", "unrelated"],
)
def test_a_wrong_graph_keeps_the_right_answer(graph):
    assert services(slow_chain(api=40, db=80).diagnose(graph=graph))[0] == "db"


def test_series_that_name_their_callee_are_a_graph():
    incident = slow_chain(api=40, db=40)
    for caller, callee in [("web", "api"), ("api", "db")]:
        incident.add(f'client_latency{{service="{caller}",peer_service="{callee}"}}', 40)
    diagnosis = incident.diagnose()
    assert roles(diagnosis).items() >= {"db": "cause", "api": "symptom"}.items()
    assert diagnosis.ranking[0].path == ("db", "api", "web")
