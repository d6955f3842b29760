from itertools import product

import numpy as np
import pytest

from rootward.model.verdict import AT_OR_BEHIND
from tests.support.incidents import (
    STEP,
    Incident,
    named,
    roles,
    services,
)


@pytest.mark.parametrize(
    ("metric", "step"),
    [*product(["cpu", "memory_free", "latency", "requests", "x"], [10, -10]), ("errors", 10)],
)
@pytest.mark.parametrize("level", [20, 1e6])
def test_the_one_series_that_shifted_is_first(metric, step, level):
    for seed in range(3):
        incident = Incident(seed, incident_rows=20)
        incident.add_quiet(49)
        incident.add(f"db/{metric}", step, level)
        assert services(incident.diagnose())[0] == "db"


@pytest.mark.parametrize("incident_rows", [2, 8, 100])
def test_noise_is_not_a_cause(incident_rows):
    for seed in range(3):
        incident = Incident(seed, incident_rows=incident_rows)
        incident.add_quiet(1000)
        assert incident.diagnose().status == "inconclusive"


@pytest.mark.parametrize(("rows", "rate", "is_blamed"), [(1, 1 / STEP, False), (8, 5, True)])
def test_one_deadlock_is_no_flood(rows, rate, is_blamed):
    incident = Incident()
    incident.switch('deadlocks_total{service="db"}', 0, 0)[120 : 120 + rows] = rate
    assert (("service", "db", "lock_contention") in named(incident.diagnose())) == is_blamed


@pytest.mark.parametrize(("after", "is_blamed"), [(0.008, False), (0.6, True)])
def test_a_trickle_of_cpu_pressure_is_no_flood(after, is_blamed):
    incident = Incident()
    incident.scale('node_pressure_cpu_waiting_seconds_total{node="n1"}', 0.003, after / 0.003)
    assert (roles(incident.diagnose()).get("n1") == "cause") == is_blamed


def test_one_tick_of_an_idle_counter_is_no_finding_unless_it_is_a_restart():
    incident = Incident(incident_rows=5)
    incident.add("db/latency", 30)
    incident.switch('gc_collections_total{service="db"}', 0, 0)[121] = 1 / STEP
    assert named(incident.diagnose()) == [("service", "db", AT_OR_BEHIND)]
    incident.switch('restarts_total{service="db"}', 0, 0)[121] = 1 / STEP
    assert named(incident.diagnose()) == [("service", "db", "crash_loop")]


@pytest.mark.parametrize(("step", "is_blamed"), [(20, True), (0, False)])
def test_new_pods_are_judged_by_the_old_ones(step, is_blamed):
    incident = Incident()
    for number in range(3):
        old, new = (f'latency{{service="cart",pod="cart-{n}"}}' for n in (number, number + 3))
        incident.add(old)[incident.during] = np.nan
        incident.add(new, step)[~incident.during] = np.nan
    assert (roles(incident.diagnose()).get("cart") == "cause") == is_blamed


def test_an_error_counter_born_in_the_incident_counts_from_zero():
    incident = Incident()
    incident.add('requests_total{service="db",code="500"}')[~incident.during] = np.nan
    first = incident.diagnose().ranking[0]
    assert (first.service, first.evidence[0].before) == ("db", 0)
