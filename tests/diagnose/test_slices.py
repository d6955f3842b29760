import numpy as np
import pytest

from tests.support.incidents import (
    Incident,
    System,
)

LABELS = {
    "route": ["/cart", "/pay", "/list"],
    "tenant": ["acme", "globex", "initech"],
    "version": ["v1", "v2", "v3"],
}


def split_by(label, factors):
    system = System(delay={"db": 0.02 * (np.mean(factors) - 1)})
    system.drop("db/latency")
    for value, factor in zip(LABELS[label], factors, strict=True):
        system.scale(f'latency{{service="db",{label}="{value}"}}', 0.02, factor)
    return system


@pytest.mark.parametrize("label", LABELS)
def test_trouble_in_one_value_of_a_label_is_a_slice(label):
    first = split_by(label, [1, 30, 1]).diagnose().ranking[0]
    assert (first.service, first.role, first.slice) == ("db", "cause", {label: LABELS[label][1]})


@pytest.mark.parametrize("label", LABELS)
@pytest.mark.parametrize("factors", [[20, 30, 25], [1, 30, 25]])
def test_there_is_no_slice_when_several_are_hurt(label, factors):
    first = split_by(label, factors).diagnose().ranking[0]
    assert (first.service, first.slice) == ("db", None)


def test_of_two_labels_the_slice_is_the_one_that_confines_the_trouble():
    system = System(delay={"db": 0.2})
    system.drop("db/latency")
    for route in LABELS["route"]:
        for tenant in LABELS["tenant"]:
            name = f'latency{{service="db",route="{route}",tenant="{tenant}"}}'
            system.scale(name, 0.02, 30 if tenant == "acme" else 1)
    assert system.diagnose().ranking[0].slice == {"tenant": "acme"}


def test_failures_are_sliced_by_route_and_not_by_status():
    incident = Incident()
    for route in LABELS["route"]:
        incident.add(f'requests_total{{service="db",route="{route}",code="200"}}')
    incident.switch('requests_total{service="db",route="/pay",code="500"}', 0, 10)
    assert incident.diagnose().ranking[0].slice == {"route": "/pay"}


def pod(number, metric="latency"):
    return f'{metric}{{service="cart",pod="cart-{number}"}}'


def test_one_bad_pod_of_ten_is_named():
    incident = Incident()
    for number in range(10):
        incident.add(pod(number), 30 * (number == 7))
    first = incident.diagnose().ranking[0]
    assert (first.service, first.pod) == ("cart", "cart-7")


def test_more_pods_add_nothing():
    incident = Incident()
    values = incident.add(pod(0), 30)
    alone = incident.diagnose(method="shift").ranking[0]
    incident.columns |= {pod(number): values for number in range(1, 30)}
    crowd = incident.diagnose(method="shift").ranking[0]
    assert (crowd.score, crowd.pod) == (alone.score, None)
