import numpy as np
import pytest

from rootward.diagnose.pipeline import diagnose
from tests.support.incidents import (
    OUTCOME,
    STEP,
    Incident,
    services,
)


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


def test_a_late_start_does_not_spoil_the_baseline():
    incident = Incident(incident_rows=40)
    incident.add("db/latency", 100)
    incident.add("mail/latency")[150:] += 8
    diagnosis = incident.diagnose(start=150 * STEP)
    assert (diagnosis.status, services(diagnosis)[0]) == ("found", "db")


def test_a_start_read_off_the_outcome_gives_the_answer_of_the_search():
    incident = Incident()
    incident.add("api/latency", 150)
    incident.add("cache/misses", 300)[119] += 300
    given, searched = incident.diagnose(), incident.diagnose(start=None)
    assert given == searched
    assert services(given)[0] == "cache"


def test_an_earlier_incident_is_left_out_of_the_baseline():
    incident = Incident()
    for name in (OUTCOME, "db/cpu"):
        incident.add(name, 20)[20:60] += 20
    window = incident.window()
    assert diagnose(window, OUTCOME, start=120 * STEP).status == "inconclusive"
    window.normal[20:60] = False
    assert diagnose(window, OUTCOME, start=120 * STEP).status == "found"
