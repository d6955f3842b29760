import pytest

from rootward.model.verdict import AT_OR_BEHIND
from tests.support.incidents import OUTCOME, System, named, roles

NODES = {f"node-{number}": f"zone-{'abc'[number // 2]}" for number in range(6)}
WORKLOADS = ("cart", "pay", "search")
PLACINGS = ["label", "kube_pod_info"]


def cluster(is_slow, placing="label"):
    """Each workload has a pod on each node. `is_slow` takes a workload and a node."""
    system = System(calls=())
    system.calls = [("web", workload) for workload in WORKLOADS]
    for workload in WORKLOADS:
        for node, zone in NODES.items():
            pod = f'namespace="shop",pod="{workload}-{node[-1]}"'
            place = f',node="{node}",zone="{zone}"' * (placing == "label")
            name = f'request_latency_seconds{{service="{workload}",{pod}{place}}}'
            latency = system.scale(name, 0.02, 10 if is_slow(workload, node) else 1)
            system.columns[OUTCOME] += latency / len(NODES)
            if placing == "kube_pod_info":
                system.switch(f'kube_pod_info{{{pod},node="{node}"}}', 1, 1)
                zoned = f'node="{node}",label_topology_kubernetes_io_zone="{zone}"'
                system.switch(f"kube_node_labels{{{zoned}}}", 1, 1)
    return system


def add_node_metric(system, metric, level, factor, hurt):
    for node in NODES:
        system.scale(f'{metric}{{node="{node}"}}', level, factor if node in hurt else 1)


def on_node_1(workload, node):
    return node == "node-1"


@pytest.mark.parametrize("placing", PLACINGS)
def test_a_node_with_no_metrics_is_known_by_its_pods(placing):
    diagnosis = cluster(on_node_1, placing).diagnose()
    assert named(diagnosis) == [("node", "node-1", AT_OR_BEHIND)]
    assert {roles(diagnosis)[workload] for workload in WORKLOADS} == {"symptom"}
    node, workload, front = diagnosis.ranking[0].path
    assert (node, workload in WORKLOADS, front) == ("node-1", True, "web")


@pytest.mark.parametrize("placing", PLACINGS)
@pytest.mark.parametrize(
    ("metric", "factor", "finding"),
    [("node_load1", 15, "saturation"), ("node_netstat_Tcp_RetransSegs", 100, "network")],
)
def test_the_metrics_of_a_node_say_what_is_wrong_with_it(placing, metric, factor, finding):
    system = cluster(on_node_1, placing)
    add_node_metric(system, metric, 2, factor, ["node-1"])
    diagnosis = system.diagnose()
    assert named(diagnosis) == [("node", "node-1", finding)]
    assert diagnosis.ranking[0].evidence[0].series == metric


@pytest.mark.parametrize("placing", PLACINGS)
@pytest.mark.parametrize(("factor", "finding"), [(1, AT_OR_BEHIND), (100, "network")])
def test_a_zone_is_named_and_not_one_of_its_nodes(placing, factor, finding):
    system = cluster(lambda _, node: NODES[node] == "zone-b", placing)
    add_node_metric(system, "node_netstat_Tcp_RetransSegs", 2, factor, ["node-2", "node-3"])
    assert named(system.diagnose()) == [("zone", "zone-b", finding)]


@pytest.mark.parametrize("placing", PLACINGS)
def test_a_bad_pod_is_no_bad_node(placing):
    diagnosis = cluster(lambda *pod: pod == ("cart", "node-1"), placing).diagnose()
    assert named(diagnosis) == [("service", "cart", AT_OR_BEHIND)]
    assert diagnosis.ranking[0].pod == "cart-1"


def test_a_busy_node_whose_pods_are_well_is_no_cause():
    system = cluster(lambda workload, _: workload == "cart")
    add_node_metric(system, "node_load1", 2, 15, ["node-4"])
    assert named(system.diagnose()) == [("service", "cart", AT_OR_BEHIND)]


@pytest.mark.parametrize(
    ("node", "cause"),
    [
        ("node-1", ("service", "batch", "noisy_neighbour")),
        ("node-4", ("node", "node-1", "saturation")),
    ],
)
def test_a_noisy_neighbour_is_the_workload_that_took_that_node(node, cause):
    system = cluster(on_node_1)
    add_node_metric(system, "node_load1", 2, 15, ["node-1"])
    pod = f'namespace="shop",pod="batch-0",node="{node}"'
    system.scale(f"container_cpu_usage_seconds_total{{{pod}}}", 0.2, 35)
    assert named(system.diagnose()) == [cause]


def test_a_victim_that_uses_a_little_more_cpu_did_not_take_the_node():
    system = cluster(on_node_1)
    add_node_metric(system, "node_load1", 2, 15, ["node-1"])
    pod = 'namespace="shop",pod="cart-1",node="node-1"'
    system.scale(f"container_cpu_usage_seconds_total{{{pod}}}", 0.2, 1.5)
    assert named(system.diagnose()) == [("node", "node-1", "saturation")]
