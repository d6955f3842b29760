from tests.support.incidents import CALLS, OUTCOME, Incident, System, roles


def test_the_path_runs_through_services_that_changed_though_another_is_shorter():
    calls = [("web", "api"), ("api", "orders"), ("orders", "db"), ("web", "search")]
    diagnosis = System(delay={"db": 0.3}, calls=calls).diagnose(graph=[*calls, ("search", "db")])
    assert diagnosis.ranking[0].path == ("db", "orders", "api", "web")
    assert {roles(diagnosis)[caller] for caller in ("orders", "api")} == {"symptom"}


def test_there_is_no_path_where_no_link_is_known():
    incident = Incident()
    incident.add("db/cpu", 30)
    assert incident.diagnose().ranking[0].path == ()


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
    assert roles(incident.diagnose()).items() >= {"db": "cause", "batch": "bystander"}.items()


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


def test_a_caller_of_the_outcomes_service_is_not_its_cause():
    incident = Incident()
    incident.columns["edge/latency"] = incident.columns[OUTCOME] + 5 + incident.noise()
    assert roles(incident.diagnose())["edge"] != "cause"


def test_a_known_caller_of_the_outcomes_service_is_a_symptom():
    system = System(delay={"web": 0.3})
    system.columns["edge/latency"] = system.columns[OUTCOME] + system.varying(0.005)
    diagnosis = system.diagnose(graph=[("edge", "web"), *CALLS])
    assert roles(diagnosis).items() >= {"web": "cause", "edge": "symptom"}.items()
