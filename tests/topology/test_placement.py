from itertools import permutations

import pytest

from rootward.model.naming import Naming, labels_of
from rootward.model.series import Origin
from rootward.topology.placement import Placement, reporter_of
from rootward.topology.topology import read_together

POD = 'namespace="shop",pod="cart-0"'
LATENCY = f'latency{{service="cart",{POD}}}'
POD_INFO = f'kube_pod_info{{{POD},node="n1"}}'
NODE_LABELS = 'kube_node_labels{node="n1",label_topology_kubernetes_io_zone="east"}'
CALL = f'http_client_request_duration_seconds{{service="cart",server_address="db",{POD}}}'


def read(*names):
    return read_together(map(labels_of, names), Naming())


def place_of_first(*names):
    series = read(*names)
    placement = Placement(series)
    return placement.node_of(series[0]), placement.zone_of(series[0])


@pytest.mark.parametrize(
    ("labels", "origin"),
    [
        ('pod="cart-0",node="n1",zone="east"', Origin("cart-0", "n1", "east")),
        (
            'k8s_pod_name="cart-0",k8s_node_name="n1",cloud_availability_zone="east"',
            Origin("cart-0", "n1", "east"),
        ),
        ('zone="cluster.local."', Origin()),
        ('route="/pay"', Origin()),
    ],
    ids=["Prometheus", "OpenTelemetry", "a DNS zone", "none"],
)
def test_the_origin_is_what_the_labels_say(labels, origin):
    assert read(f'latency{{service="cart",{labels}}}')[0].origin == origin


def test_a_call_is_about_the_callee_but_placed_at_the_caller():
    (call,) = read(CALL)
    assert (call.service, call.pod, call.origin.pod) == ("db", None, "cart-0")
    assert reporter_of(call) == "cart"
    assert place_of_first(CALL, LATENCY, POD_INFO) == ("n1", None)


@pytest.mark.parametrize("others", list(permutations([POD_INFO, NODE_LABELS])))
def test_info_series_place_a_pod_in_any_order(others):
    assert place_of_first(LATENCY, *others) == ("n1", "east")


def test_a_node_is_on_itself():
    assert place_of_first('node_load1{node="n1"}', NODE_LABELS) == ("n1", "east")


def test_another_pod_is_not_placed():
    assert place_of_first(LATENCY.replace("cart-0", "cart-1"), POD_INFO) == (None, None)


def test_pods_of_one_name_in_two_namespaces_keep_their_own_nodes():
    twins = [name.replace("shop", "test").replace("n1", "n2") for name in (LATENCY, POD_INFO)]
    assert place_of_first(LATENCY, POD_INFO, *twins) == ("n1", None)
    assert place_of_first(*twins, LATENCY, POD_INFO) == ("n2", None)


def test_placement_is_known_only_if_some_series_gives_a_node_or_zone():
    assert not Placement(read(LATENCY)).is_known
    assert Placement(read(LATENCY, POD_INFO)).is_known
    assert Placement(read('latency{service="cart",zone="east"}')).is_known
