import numpy as np
import pytest

from tests.support.incidents import OUTCOME, STEP, Incident, roles, services


def assert_inconclusive(diagnosis, words):
    assert diagnosis.status == "inconclusive"
    assert words in diagnosis.reason
    assert "cause" not in roles(diagnosis).values()


def test_an_unchanged_outcome_has_no_cause_but_changes_are_listed():
    incident = Incident()
    incident.add(OUTCOME)
    incident.add("db/cpu", 30)
    diagnosis = incident.diagnose()
    assert_inconclusive(diagnosis, "not clearly different")
    assert services(diagnosis) == ["db"]


@pytest.mark.parametrize("incident_rows", [2, 8, 100])
def test_noise_is_not_a_cause(incident_rows):
    for seed in range(5):
        incident = Incident(seed, incident_rows=incident_rows)
        incident.add_quiet(1000)
        assert incident.diagnose().status == "inconclusive"


def test_a_tie_names_the_rivals():
    incident = Incident()
    incident.columns["db/latency"] = incident.add("api/latency", 50)
    assert_inconclusive(incident.diagnose(), "api and db changed about equally")


def test_the_outcomes_relations_are_no_explanation():
    incident = Incident()
    incident.add("web/latency_p50", 50)
    assert_inconclusive(incident.diagnose(), "mainly in web itself")


@pytest.mark.parametrize("when", [{"start": 4 * STEP}, {"start": None, "alert": 5 * STEP}])
def test_a_cold_start_has_too_little_history(when):
    incident = Incident(normal_rows=4)
    incident.add("db/cpu", 30)
    diagnosis = incident.diagnose(**when)
    assert (diagnosis.status, diagnosis.ranking) == ("insufficient_data", ())


def test_an_outcome_with_no_values_in_the_incident_is_not_explained():
    incident = Incident()
    incident.columns[OUTCOME][incident.during] = np.nan
    assert incident.diagnose().status == "insufficient_data"


def test_forty_rows_and_two_more_are_enough():
    incident = Incident(normal_rows=40, incident_rows=2)
    incident.add_quiet(50)
    incident.add("db/cpu", 30)
    diagnosis = incident.diagnose(start=None, alert=41 * STEP)
    assert (diagnosis.status, services(diagnosis)[0]) == ("found", "db")
    assert diagnosis.onset == 40 * STEP
