import pytest

from rootward.model.verdict import AT_OR_BEHIND
from tests.support.incidents import CALLS, System, named, roles


def test_a_surge_is_the_cause_of_the_service_that_it_swamps():
    diagnosis = System(delay={"db": 0.3}, load={"web": 3}).diagnose()
    assert named(diagnosis) == [("traffic", "web", "traffic_surge")]
    assert roles(diagnosis)["db"] == "symptom"
    requests = diagnosis.ranking[0].evidence[0]
    assert (requests.name, requests.after) == ("web/requests", pytest.approx(300, rel=0.1))


@pytest.mark.parametrize("growth", [1.15, 1.3, 2])
def test_a_rise_in_traffic_does_not_explain_thirty_times_the_cpu(growth):
    system = System(delay={"db": 0.3}, load={"web": growth})
    system.columns["db/cpu"][system.during] *= 30
    assert named(system.diagnose()) == [("service", "db", "saturation")]


def test_a_rise_in_traffic_that_ended_long_before_the_trouble_is_no_surge():
    system = System(delay={"db": 0.3})
    for name, values in system.columns.items():
        if not name.endswith("latency"):
            values[50:] *= 2
    assert named(system.diagnose()) == [("service", "db", AT_OR_BEHIND)]


def test_a_surge_that_hurts_nobody_is_no_cause():
    assert System(load={"web": 3}).diagnose().status == "inconclusive"


def test_a_caller_that_multiplies_its_calls_is_a_retry_storm():
    diagnosis = System(delay={"db": 0.3}, load={"db": 6}).diagnose()
    assert named(diagnosis) == [("service", "api", "retry_storm")]
    assert roles(diagnosis)["db"] == "symptom"


def test_retries_of_calls_that_fail_are_only_an_effect():
    system = System(delay={"db": 0.3}, load={"db": 2.5})
    requests = system.columns.pop("db/requests")
    failed = 0.7 * requests * system.during
    system.columns['requests_total{service="db",code="200"}'] = requests - failed
    system.columns['requests_total{service="db",code="500"}'] = failed
    assert named(system.diagnose()) == [("service", "db", AT_OR_BEHIND)]


@pytest.mark.parametrize("is_graph_known", [True, False])
def test_a_cache_that_misses_is_the_cause_of_the_store_that_it_swamps(is_graph_known):
    system = System(delay={"db": 0.3}, load={"db": 6}, calls=[*CALLS, ("api", "cache")])
    system.scale("cache/misses", 5, 18)
    diagnosis = system.diagnose(graph=system.calls if is_graph_known else ())
    assert named(diagnosis) == [("service", "cache", "cache_misses")]
    assert roles(diagnosis)["db"] == "symptom"


def test_misses_that_only_keep_pace_with_a_surge_are_no_cause():
    system = System(delay={"db": 0.3}, load={"web": 3}, calls=[*CALLS, ("api", "cache")])
    system.scale("cache/misses", 5, 3)
    assert named(system.diagnose()) == [("traffic", "web", "traffic_surge")]


def test_a_third_more_traffic_does_not_explain_a_slow_disk():
    system = System(delay={"db": 0.3}, load={"web": 1.33})
    system.scale("db/disk_wait_seconds", 0.01, 20)
    assert [(kind, name) for kind, name, _ in named(system.diagnose())] == [("service", "db")]
