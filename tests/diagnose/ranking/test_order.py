import numpy as np
import pytest

from tests.support.incidents import OUTCOME, STEP, Incident, roles, services


@pytest.mark.parametrize("metric", ["cpu", "memory_free", "latency", "requests", "errors", "x"])
@pytest.mark.parametrize("step", [10, -10])
@pytest.mark.parametrize("level", [20, 1e6])
def test_the_one_series_that_shifted_is_first(metric, step, level):
    for seed in range(5):
        incident = Incident(seed, incident_rows=20)
        incident.add_quiet(49)
        incident.add(f"db/{metric}", step, level)
        assert services(incident.diagnose())[0] == "db"


def test_a_resource_outranks_the_latency_that_it_spreads():
    incident = Incident()
    incident.add("api/latency", 60)
    incident.add("api/queue_depth", 60)
    incident.add("db/latency", 40)
    incident.add("db/disk_wait", 30)
    diagnosis = incident.diagnose()
    assert services(diagnosis) == ["db", "api"]
    assert diagnosis.status == "found"
    assert [e.series for e in diagnosis.ranking[0].evidence] == ["disk_wait", "latency"]
    assert diagnosis.reason.startswith("db is the likely cause: disk_wait rose from ")


def test_a_latency_that_follows_the_outcome_beats_a_larger_one_that_does_not():
    incident = Incident()
    course = np.resize([1, 1, 0, 0], len(incident.during)) * incident.during
    incident.add(OUTCOME)[:] += 30 * course
    incident.add("db/latency")[:] += 30 * course
    incident.add("mail/latency", 100)
    assert services(incident.diagnose())[0] == "db"


def with_traffic(*served):
    incident = Incident()
    visitors = 5 * incident.noise()
    for service in ("web", *served):
        incident.add(f"{service}/requests", level=100)[:] += visitors
    return incident


def test_a_louder_service_outside_the_traffic_is_a_bystander():
    incident = with_traffic("db")
    incident.add("db/cpu", 20)
    incident.add("batch/cpu", 200)
    incident.add("batch/requests")
    assert roles(incident.diagnose()) == {"db": "cause", "batch": "bystander"}


def test_a_service_swamped_by_requests_is_a_symptom():
    incident = with_traffic("db", "cache")
    incident.add("cache/misses", 100)
    incident.add("db/cpu", 150)
    incident.columns["db/requests"][incident.during] *= 9
    assert roles(incident.diagnose()) == {"cache": "cause", "db": "symptom"}


def test_slow_calls_are_blamed_on_the_callee():
    incident = Incident()
    incident.add('client_latency{service="web",peer_service="cart"}', 50)
    incident.add("cart/cpu")
    diagnosis = incident.diagnose()
    assert services(diagnosis)[0] == "cart"
    assert "as web sees it" in diagnosis.reason


def test_the_outcome_is_not_its_own_cause_in_other_units():
    incident = Incident()
    incident.columns["web/ms"] = 1000 * incident.columns[OUTCOME]
    assert services(incident.diagnose()) == []
    incident.add("web/cpu", 20)
    assert [e.series for e in incident.diagnose().ranking[0].evidence] == ["cpu"]


def pod(number, metric="latency"):
    return f'{metric}{{service="cart",pod="cart-{number}"}}'


def test_one_bad_pod_of_ten_is_named():
    incident = Incident()
    for number in range(10):
        incident.add(pod(number), 30 * (number == 7))
    first = incident.diagnose().ranking[0]
    assert (first.service, first.pod) == ("cart", "cart-7")


def test_more_pods_and_more_series_add_nothing():
    incident = Incident()
    values = incident.add(pod(0), 30)
    alone = incident.diagnose(method="shift").ranking[0]
    for number in range(1, 30):
        incident.columns[pod(number)] = incident.columns[pod(number, "latency_p90")] = values
    crowd = incident.diagnose(method="shift").ranking[0]
    assert (crowd.score, crowd.pod) == (alone.score, None)


@pytest.mark.parametrize(("step", "status"), [(20, "found"), (0, "inconclusive")])
def test_new_pods_are_judged_by_the_old_ones(step, status):
    incident = Incident()
    for number in range(3):
        incident.add(pod(number))[incident.during] = np.nan
        incident.add(pod(number + 3), step)[~incident.during] = np.nan
    diagnosis = incident.diagnose()
    assert (services(diagnosis)[0], diagnosis.status) == ("cart", status)


def test_a_service_that_falls_silent_outranks_its_failing_caller():
    incident = Incident()
    incident.add("api/errors", 200)
    for metric in ("cpu", "latency"):
        incident.add(f"db/{metric}")[incident.during] = np.nan
    diagnosis = incident.diagnose()
    assert diagnosis.reason == "db is the likely cause: all of its series stopped."
    assert diagnosis.ranking[0].evidence[0].after is None


def test_an_error_counter_born_in_the_incident_counts_from_zero():
    incident = Incident()
    incident.add('requests_total{service="db",code="500"}')[~incident.during] = np.nan
    diagnosis = incident.diagnose()
    assert (diagnosis.status, diagnosis.ranking[0].evidence[0].before) == ("found", 0)


def test_an_old_step_is_not_listed():
    incident = Incident(normal_rows=400)
    incident.columns["store/shards"] = np.where(np.arange(408) < 200, 3.0, 4.0)
    incident.add("db/cpu", 20)
    assert services(incident.diagnose()) == ["db"]


def test_a_fault_is_found_in_a_window_that_outlasts_it():
    incident = Incident(incident_rows=200)
    incident.add_quiet(30)
    for name in (OUTCOME, "db/latency"):
        incident.add(name)[120:130] += 50
    diagnosis = incident.diagnose()
    assert (diagnosis.status, services(diagnosis)[0]) == ("found", "db")


def test_a_late_start_does_not_spoil_the_baseline():
    incident = Incident(incident_rows=40)
    incident.add("db/latency", 100)
    incident.add("mail/latency")[150:] += 8
    diagnosis = incident.diagnose(start=150 * STEP)
    assert (diagnosis.status, services(diagnosis)[0]) == ("found", "db")


def test_a_routine_tick_of_an_idle_counter_is_no_cause_but_a_restart_is():
    incident = Incident(incident_rows=5)
    incident.add("db/latency", 30)
    tick = np.where(np.arange(125) == 123, 1.0, 0)
    incident.columns["api/gc_collections_total"] = tick
    assert services(incident.diagnose())[0] == "db"
    incident.columns["mail/restarts_total"] = tick
    assert services(incident.diagnose())[0] == "mail"


def test_what_waiting_threads_hold_is_not_the_callers_own_trouble():
    incident = Incident()
    incident.add("db/latency", 60)
    for metric in ("latency", "process_virtual_memory_bytes", "process_open_fds"):
        incident.add(f"api/{metric}", 40)
    assert services(incident.diagnose())[0] == "db"


def test_a_bad_gateway_points_past_the_service_that_reports_it():
    incident = Incident()
    failures = incident.add('requests_total{service="api",code="502"}', 50)
    incident.columns['requests_total{service="db",code="500"}'] = failures
    diagnosis = incident.diagnose()
    assert (diagnosis.status, services(diagnosis)[0]) == ("found", "db")


def test_a_killed_service_is_explained_by_up():
    incident = Incident()
    incident.add("api/errors", 200)
    incident.add("db/scrape_duration_seconds")
    incident.columns["db/up"] = 1.0 - incident.during
    for metric in ("cpu", "latency"):
        incident.add(f"db/{metric}")[incident.during] = np.nan
    assert incident.diagnose().reason == "db is the likely cause: up fell from 1 to 0."


def test_missed_scrapes_do_not_pass_for_calm():
    incident = Incident(incident_rows=20)
    incident.add("api/cpu", 30)
    incident.add("db/cpu", 120)[121::2] = np.nan
    assert services(incident.diagnose())[0] == "db"


def test_a_caller_of_the_outcomes_service_is_not_its_cause():
    incident = Incident()
    incident.columns['latency{service="edge"}'] = incident.columns[OUTCOME] + 5 + incident.noise()
    diagnosis = incident.diagnose(method="shift")
    assert (diagnosis.status, roles(diagnosis)) == ("inconclusive", {"edge": "symptom"})


def test_a_slow_callee_that_few_requests_reach_is_still_a_cause():
    incident = Incident()
    search = incident.add('latency{service="search"}', step=400, level=100)
    incident.columns[OUTCOME] = search / 10 + 5 + incident.noise() / 10
    assert roles(incident.diagnose()) == {"search": "cause"}


def test_a_loud_bystander_is_listed_behind_any_number_of_symptoms():
    served = [f"api{number}" for number in range(8)]
    incident = with_traffic(*served)
    for service in served:
        incident.add(f"{service}/latency", 20)
    incident.add("api0/cpu", 50)
    incident.add("batch/cpu", 20)
    incident.add("batch/requests")
    graph = [("web", service) for service in served]
    assert roles(incident.diagnose(graph=graph))["batch"] == "bystander"


@pytest.mark.parametrize(("db_step", "first"), [(50, "cart"), (500, "db")])
def test_a_rollout_settles_only_a_close_call(db_step, first):
    incident = Incident()
    incident.add("cart/latency", 45)
    incident.add("db/latency", db_step)
    incident.add("mail/latency")
    assert services(incident.diagnose())[0] == "db"
    assert services(incident.diagnose(rollouts=lambda onset: {"cart", "mail"}))[0] == first


@pytest.mark.parametrize(("metric", "status"), [("latency", "found"), ("cpu", "inconclusive")])
def test_the_front_is_the_cause_only_if_the_services_behind_it_are_seen_to_be_well(metric, status):
    incident = with_traffic("db")
    incident.add("web/latency_mean", 30)
    incident.add(f"db/{metric}")
    diagnosis = incident.diagnose()
    assert (diagnosis.status, services(diagnosis)[0]) == (status, "web")


def test_a_start_read_off_the_outcome_gives_the_answer_of_the_search():
    incident = Incident()
    incident.add("api/latency", 150)
    incident.add("cache/misses", 300)[119] += 300
    given, searched = incident.diagnose(), incident.diagnose(start=None)
    assert given == searched
    assert services(given)[0] == "cache"


@pytest.mark.parametrize(("strained", "first"), [("cpu", "db"), ("cache_misses", "mail")])
def test_a_busy_service_that_is_as_quick_as_ever_slows_no_one(strained, first):
    incident = Incident()
    incident.add("db/latency", 60)
    incident.add(f"mail/{strained}", 20)
    incident.add("mail/latency")
    assert services(incident.diagnose())[0] == first
