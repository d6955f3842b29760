import pytest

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


@pytest.mark.parametrize("service", ["web", "api", "db", "search"])
def test_the_delay_is_followed_to_where_it_arises(service):
    assert named(System(delay={service: 0.3}).diagnose()) == [("service", service, AT_OR_BEHIND)]


def test_a_callee_that_is_ten_times_slower_but_adds_little_explains_little():
    system = System(delay={"api": 0.3})
    system.scale("db/latency", 0.0002, 30)
    assert named(system.diagnose()) == [("service", "api", AT_OR_BEHIND)]


@pytest.mark.parametrize(("api_delay", "db_delay", "cause"), [(0, 0.3, "db"), (2, 0.04, "api")])
@pytest.mark.parametrize("in_ms", ["api", "db"])
def test_milliseconds_are_compared_with_seconds(in_ms, api_delay, db_delay, cause):
    system = System(delay={"api": api_delay, "db": db_delay})
    for service in ("api", "db"):
        unit, scale = ("ms", 1000) if service == in_ms else ("seconds", 1)
        latency = system.columns.pop(f"{service}/latency")
        system.columns[f"{service}/latency_{unit}"] = scale * latency
    assert named(system.diagnose()) == [("service", cause, AT_OR_BEHIND)]


def test_a_small_delay_counts_once_for_each_call():
    diagnosis = System(delay={"db": 0.03}, fan_out={"db": 20}).diagnose()
    assert named(diagnosis) == [("service", "db", AT_OR_BEHIND)]
    assert roles(diagnosis)["api"] == "symptom"


@pytest.mark.parametrize("loud", ["search", "idle"])
@pytest.mark.parametrize("metric", ["memory", "cpu"])
def test_a_loud_resource_off_the_trail_is_no_cause(loud, metric):
    system = System(delay={"db": 0.3})
    system.scale(f"{loud}/{metric}", 1, 500)
    assert named(system.diagnose()) == [("service", "db", AT_OR_BEHIND)]


@pytest.mark.parametrize("has_graph", [True, False])
def test_a_callee_that_rose_1600_fold_does_not_tie_with_its_caller(has_graph):
    diagnosis = System(delay={"db": 32}).diagnose(graph=CALLS if has_graph else ())
    assert named(diagnosis) == [("service", "db", AT_OR_BEHIND)]


def failing(*chain):
    system = System()
    failures = system.varying(20, 0.1) * system.during
    for service in ("web", "api", "db", "search"):
        name = f'failures_total{{service="{service}"}}'
        system.columns[name] = failures * (service in chain) * system.varying(1, 0.01)
    return system


def why_it_fails(system):
    outcome = 'failures_total{service="web"}'
    return diagnose(system.window(), outcome, start=STEP * system.normal_rows, graph=CALLS)


@pytest.mark.parametrize("chain", [("web", "api"), ("web", "api", "db"), ("web", "search")])
def test_failures_are_followed_to_the_last_service_that_fails(chain):
    assert named(why_it_fails(failing(*chain))) == [("service", chain[-1], AT_OR_BEHIND)]


def test_the_timeouts_of_a_caller_are_the_fault_of_its_slow_callee():
    system = failing("web", "api")
    for service in ("web", "api", "db"):
        system.columns[f"{service}/latency"] += system.during
    assert named(why_it_fails(system)) == [("service", "db", AT_OR_BEHIND)]


def test_a_slow_callee_that_few_requests_reach_is_still_a_cause():
    incident = Incident()
    search = incident.add('latency{service="search"}', step=400, level=100)
    incident.columns[OUTCOME] = search / 10 + 5 + incident.noise() / 10
    assert roles(incident.diagnose())["search"] == "cause"


def test_a_bad_gateway_points_past_the_service_that_reports_it():
    incident = Incident()
    failures = incident.add('requests_total{service="api",code="502"}', 50)
    incident.columns['requests_total{service="db",code="500"}'] = failures
    diagnosis = incident.diagnose()
    assert (services(diagnosis), roles(diagnosis)["api"]) == (["db", "api"], "symptom")
