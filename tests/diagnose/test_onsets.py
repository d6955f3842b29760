import numpy as np
import pytest

from tests.support.incidents import (
    STEP,
    Incident,
    System,
    entry_of,
    named,
    services,
)


def leak(rows_early):
    """The disk of db fills up some rows before anything is slow."""
    system = System(delay={"db": 0.3}, normal_rows=240)
    system.scale("db/disk_utilization", 0.2)[240 - rows_early :] *= 4.5
    return system


@pytest.mark.parametrize("start", [240 * STEP, None], ids=["given", "searched"])
@pytest.mark.parametrize("rows_early", [0, 4, 40])
def test_a_cause_that_moved_early_is_found_with_its_own_onset(rows_early, start):
    diagnosis = leak(rows_early).diagnose(start=start)
    assert named(diagnosis) == [("service", "db", "saturation")]
    evidence = {one.series: one for one in diagnosis.ranking[0].evidence}
    disk = evidence["disk_utilization"]
    assert disk.onset == (240 - rows_early) * STEP
    assert (disk.before, disk.after) == pytest.approx((0.2, 0.9), rel=0.05)
    assert evidence["latency"].onset == diagnosis.onset == 240 * STEP


def test_a_cause_ten_minutes_early_is_found_in_half_an_hour_of_history():
    incident = Incident()
    incident.add_quiet(20)
    incident.add("db/cpu")[80:] += 40
    first = incident.diagnose().ranking[0]
    assert (first.service, first.role, first.evidence[0].onset) == ("db", "cause", 80 * STEP)


def test_a_series_that_moved_late_has_a_late_onset():
    incident = Incident(incident_rows=20)
    incident.add("db/cpu", 40)
    incident.add("mail/cpu")[126:] += 40
    assert entry_of(incident.diagnose(), "mail").evidence[0].onset == 126 * STEP


def test_an_old_step_is_not_listed():
    incident = Incident(normal_rows=400)
    incident.columns["store/shards"] = np.where(np.arange(408) < 200, 3.0, 4.0)
    incident.add("db/cpu", 20)
    assert "store" not in services(incident.diagnose())
