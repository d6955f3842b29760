import numpy as np
import pytest

from rootward.model.verdict import AT_OR_BEHIND
from tests.support.incidents import STEP, System, entry_of, named

POD = 'namespace="shop",pod="db-0"'
SIGNS = {
    "oom_kill": (f'kube_pod_container_status_terminated_reason{{{POD},reason="OOMKilled"}}', 0, 1),
    "crash_loop": (f"kube_pod_container_status_restarts_total{{{POD}}}", 0, 1 / STEP),
    "down": ('kube_deployment_status_replicas_unavailable{namespace="shop",deployment="db"}', 0, 2),
    "memory_leak": ("db/gc_seconds", 0.01, 0.6),
    "cache_misses": ("db/cache_misses", 5, 90),
    "cpu_throttling": (f"container_cpu_cfs_throttled_seconds_total{{{POD}}}", 0.001, 0.7),
    "config_change": (
        'kube_configmap_metadata_resource_version{namespace="shop",configmap="db"}',
        81234,
        81301,
    ),
    "network": (f"container_network_receive_packets_dropped_total{{{POD}}}", 0, 40),
    "saturation": ("db/disk_utilization", 0.2, 0.99),
    "pool_exhausted": ('hikaricp_connections_pending{service="db"}', 0, 30),
    "lock_contention": ("db/lock_waits", 1, 60),
}


def slow_db(*signs):
    system = System(delay={"db": 0.3})
    system.switch(f'up{{service="db",{POD}}}', 1, 1)
    for sign in signs:
        system.switch(*sign)
    return system


@pytest.mark.parametrize("finding", SIGNS)
def test_a_finding_is_claimed_with_its_evidence_first(finding):
    diagnosis = slow_db(SIGNS[finding]).diagnose()
    assert named(diagnosis) == [("service", "db", finding)]
    assert diagnosis.ranking[0].evidence[0].series.partition("{")[0] in SIGNS[finding][0]


def test_signs_that_did_not_move_are_no_finding():
    system = slow_db(*((name, before, before) for name, before, _ in SIGNS.values()))
    assert named(system.diagnose()) == [("service", "db", AT_OR_BEHIND)]


@pytest.mark.parametrize(
    "sign",
    [
        ("db/memory", 2e8, 4e8),
        ("db/disk_utilization", 0.2, 0.24),
        ("db/disk_utilization", 0.8, 0.1),
        ('hikaricp_connections_active{service="db"}', 2, 12),
        ("search/disk_utilization", 0.2, 0.99),
        (f"container_pressure_cpu_waiting_seconds_total{{{POD}}}", 0.003, 0.008),
    ],
    ids=["held memory", "slight", "for the better", "pool in use", "another's", "a trickle"],
)
def test_without_evidence_the_trouble_is_at_or_behind(sign):
    assert named(slow_db(sign).diagnose()) == [("service", "db", AT_OR_BEHIND)]


@pytest.mark.parametrize(
    ("cause", "effect"),
    [("oom_kill", "crash_loop"), ("crash_loop", "down"), ("saturation", "pool_exhausted")],
)
def test_of_two_signs_the_finding_is_the_one_that_brings_the_other_about(cause, effect):
    assert slow_db(SIGNS[effect], SIGNS[cause]).diagnose().ranking[0].finding == cause


def release(system, service, row):
    is_new = np.arange(len(system.during)) >= row
    latency = system.columns.pop(f"{service}/latency")
    for pod, (version, is_absent) in enumerate({"v1": is_new, "v2": ~is_new}.items()):
        name = f'latency{{service="{service}",pod="{service}-{pod}",version="{version}"}}'
        system.columns[name] = np.where(is_absent, np.nan, latency)


@pytest.mark.parametrize(("row", "finding"), [(120, "rollout"), (30, AT_OR_BEHIND)])
def test_only_a_recent_release_is_a_rollout(row, finding):
    system = System(delay={"db": 0.3})
    release(system, "db", row)
    assert named(system.diagnose()) == [("service", "db", finding)]


def test_a_harmless_release_is_listed_and_not_blamed():
    system = System(delay={"db": 0.3})
    release(system, "search", 118)
    diagnosis = system.diagnose()
    assert named(diagnosis) == [("service", "db", AT_OR_BEHIND)]
    assert entry_of(diagnosis, "search").rollout.after == "v2"
