import numpy as np
import pytest

from rootward.model.verdict import AT_OR_BEHIND
from tests.support.incidents import CALLS, Incident, System, named, services


def test_a_callee_that_only_its_caller_measures_is_a_dependency():
    system = System(delay={"db": 0.3})
    calls = 'http_client_request_duration_seconds{service="api",server_address="db"}'
    system.columns[calls] = system.columns["db/latency"]
    system.drop("db/")
    diagnosis = system.diagnose(graph=[("web", "api"), ("web", "search")])
    assert named(diagnosis) == [("dependency", "db", AT_OR_BEHIND)]
    assert diagnosis.ranking[0].path == ("db", "api", "web")


@pytest.mark.parametrize("graph", [CALLS, ()], ids=["graph", "no graph"])
def test_trouble_in_something_that_no_series_names_is_at_or_behind_its_caller(graph):
    system = System(delay={"db": 0.3})
    system.drop("db/")
    first = system.diagnose(graph=graph).ranking[0]
    assert (first.service, first.finding) == ("api", AT_OR_BEHIND)


def test_slow_calls_are_blamed_on_the_callee():
    incident = Incident()
    incident.add('client_latency{service="web",peer_service="cart"}', 50)
    incident.add("cart/cpu")
    diagnosis = incident.diagnose()
    assert services(diagnosis)[0] == "cart"
    assert "as web sees it" in diagnosis.reason


def test_a_service_that_falls_silent_outranks_its_failing_caller():
    incident = Incident()
    incident.add("api/errors", 200)
    for metric in ("cpu", "latency"):
        incident.add(f"db/{metric}")[incident.during] = np.nan
    diagnosis = incident.diagnose()
    assert diagnosis.reason == "db is the likely cause: all of its series stopped."
    assert diagnosis.ranking[0].evidence[0].after is None


def test_a_killed_service_is_explained_by_up():
    incident = Incident()
    incident.add("api/errors", 200)
    incident.add("db/scrape_duration_seconds")
    incident.columns["db/up"] = 1.0 - incident.during
    for metric in ("cpu", "latency"):
        incident.add(f"db/{metric}")[incident.during] = np.nan
    assert incident.diagnose().reason == "db is the likely cause: up fell from 1 to 0."
