from tests.support.incidents import OUTCOME, Incident, entry_of, roles, services


def test_a_resource_outranks_the_latency_that_it_spreads():
    incident = Incident()
    incident.add("api/latency", 60)
    incident.add("api/queue_depth", 60)
    incident.add("db/latency", 40)
    incident.add("db/disk_wait", 30)
    diagnosis = incident.diagnose()
    assert services(diagnosis)[:2] == ["db", "api"]
    assert [e.series for e in diagnosis.ranking[0].evidence] == ["disk_wait", "latency"]
    assert diagnosis.reason.startswith("db is the likely cause: disk_wait rose from ")


def test_what_waiting_threads_hold_is_not_the_callers_own_trouble():
    incident = Incident()
    incident.add("db/latency", 60)
    for metric in ("latency", "process_virtual_memory_bytes", "process_open_fds"):
        incident.add(f"api/{metric}", 40)
    assert roles(incident.diagnose())["api"] != "cause"


def test_a_busy_service_that_is_as_quick_as_ever_slows_no_one():
    incident = Incident()
    incident.add("db/latency", 60)
    incident.add("mail/cpu", 20)
    incident.add("mail/latency")
    assert services(incident.diagnose())[0] == "db"


def test_without_a_graph_cross_regression_tells_the_callee_from_its_caller():
    incident = Incident(normal_rows=300)
    inner = incident.add("db/latency", 60)
    for caller in ("api/latency", OUTCOME):
        inner = incident.columns[caller] = inner + 5 + incident.noise()
    regressed, plain = incident.diagnose(), incident.diagnose(method="shift")
    assert services(regressed)[0] == "db"
    assert regressed.ranking[0].score > entry_of(plain, "db").score + 0.1
    assert roles(regressed)["api"] == "symptom"


def test_the_outcome_is_not_its_own_evidence_in_other_units():
    incident = Incident()
    incident.columns["web/ms"] = 1000 * incident.columns[OUTCOME]
    assert incident.diagnose().status == "inconclusive"
    incident.add("web/cpu", 20)
    assert [e.series for e in incident.diagnose().ranking[0].evidence] == ["cpu"]


def test_a_store_with_no_latency_is_named_by_its_resource():
    incident = Incident()
    incident.scale(OUTCOME, 0.13, 4)
    incident.scale("api/latency", 0.04, 6)
    incident.scale("db/disk_wait_seconds", 0.01, 21, noise=0.1)
    assert roles(incident.diagnose())["db"] == "cause"


def test_a_load_generators_percentiles_are_latencies():
    incident = Incident()
    incident.add("web/99%", 50)
    incident.add("search/99%", 60)
    assert roles(incident.diagnose()).items() >= {"search": "cause", "web": "symptom"}.items()
