from tests.support.incidents import Incident


def test_evidence_leaves_out_further_quantiles_and_changes_that_are_tiny_or_for_the_better():
    incident = Incident()
    latency = incident.add("db/latency_p50", 50)
    disk = incident.add("db/disk_wait", 50)
    incident.columns |= {
        "db/latency_p99": 3 * latency,
        "db/memory_bytes": 1e4 + disk,
        "db/cpu": 200 - disk,
    }
    [db] = (entry for entry in incident.diagnose().ranking if entry.service == "db")
    assert sorted(evidence.series[:7] for evidence in db.evidence) == ["disk_wa", "latency"]
