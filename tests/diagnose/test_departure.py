import numpy as np
import pytest

from rootward.model.verdict import AT_OR_BEHIND
from tests.support.incidents import OUTCOME, Incident, entry_of, named, roles, services


def test_after_is_a_typical_value_and_not_a_peak():
    incident = Incident(incident_rows=20)
    incident.add("db/cpu", 30)[125] = 5000
    cpu = entry_of(incident.diagnose(), "db").evidence[0]
    assert (cpu.before, cpu.after) == pytest.approx((20, 50), abs=1.5)


def test_a_fault_is_found_and_measured_in_a_window_that_outlasts_it():
    incident = Incident(incident_rows=200)
    incident.add_quiet(30)
    for name in (OUTCOME, "db/latency"):
        incident.add(name)[120:130] += 50
    diagnosis = incident.diagnose()
    assert services(diagnosis)[0] == "db"
    assert "not clearly different" not in diagnosis.reason
    assert diagnosis.ranking[0].evidence[0].after == pytest.approx(70, abs=2)


@pytest.mark.parametrize("incident_rows", [8, 60])
def test_slow_drift_is_no_change(incident_rows):
    incident = Incident(incident_rows=incident_rows)
    incident.add("mail/disk_used", level=500)[:] += 2 * np.arange(len(incident.during))
    assert roles(incident.diagnose()).get("mail") != "cause"
    incident.add("db/latency", 20)
    diagnosis = incident.diagnose()
    assert named(diagnosis) == [("service", "db", AT_OR_BEHIND)]
    assert "mail" not in services(diagnosis)


def test_a_step_on_top_of_a_drift_is_a_change():
    incident = Incident()
    incident.add("db/disk_used", step=1000, level=500)[:] += 2 * np.arange(len(incident.during))
    assert roles(incident.diagnose())["db"] == "cause"


def test_missed_scrapes_do_not_pass_for_calm():
    incident = Incident(incident_rows=20)
    incident.add("api/cpu", 30)
    incident.add("db/cpu", 120)[121::2] = np.nan
    assert services(incident.diagnose())[0] == "db"


def test_a_latency_that_follows_the_outcome_beats_a_larger_one_that_does_not():
    incident = Incident()
    course = np.resize([1, 1, 0, 0], len(incident.during)) * incident.during
    incident.add(OUTCOME)[:] += 30 * course
    incident.add("db/latency")[:] += 30 * course
    incident.add("mail/latency", 100)
    assert services(incident.diagnose())[0] == "db"
