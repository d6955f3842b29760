import numpy as np
import pytest

from tests.support.incidents import (
    OUTCOME,
    Incident,
    roles,
    services,
)


def chain(seed=0, **steps):
    """disk -> db -> api -> the outcome, and a job that leads nowhere."""
    incident = Incident(seed, normal_rows=1000, incident_rows=30)

    def own(service):
        noise = incident.rng.exponential(size=len(incident.during))
        return noise + steps.get(service, 0) * incident.during

    upstream = 0
    for service in ("disk", "db", "api"):
        upstream = incident.columns[f"{service}/value"] = own(service) + 0.8 * upstream
    incident.columns[OUTCOME] = own("web") + upstream
    incident.columns["job/value"] = own("job")
    return incident


def test_a_trusted_structure_gives_every_role():
    incident = chain(disk=15, job=100)
    assert services(incident.diagnose(method="shift"))[0] == "job"
    diagnosis = incident.diagnose()
    expected = {"disk": "cause", "db": "symptom", "api": "symptom", "job": "bystander"}
    assert roles(diagnosis).items() >= expected.items()
    assert diagnosis.ranking[0].path == ("disk", "db", "api", "web")
    assert diagnosis.ranking[0].share == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize("method", ["auto", "crrc"])
def test_two_causes_on_one_chain_split_the_change(method):
    diagnosis = chain(disk=10, api=19.2).diagnose(method=method)
    shares = {entry.service: entry.share for entry in diagnosis.ranking if entry.role == "cause"}
    assert shares == pytest.approx({"api": 0.75, "disk": 0.25}, abs=0.06)
    assert "disk also played a part" in diagnosis.reason


def test_a_structure_that_misses_the_cause_rules_nothing_out():
    incident = chain(web=20, job=30)
    incident.add("cron/value", 8)
    diagnosis = incident.diagnose()
    assert services(diagnosis)[0] == "job"
    assert "bystander" not in roles(diagnosis).values()


def test_a_cause_is_found_among_more_series_than_are_modelled():
    incident = chain(disk=15, job=100)
    for i in range(600):
        incident.columns[f"quiet{i}/value"] = incident.rng.exponential(size=len(incident.during))
    diagnosis = incident.diagnose()
    assert services(diagnosis)[0] == "disk"
    scores = np.array([entry.score for entry in diagnosis.ranking])
    assert (np.diff(scores) <= 0).all()
