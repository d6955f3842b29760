import numpy as np
import pytest

from rootward.baseline.derive import derived
from rootward.baseline.derive.rollouts import rollouts_in, rollouts_near
from rootward.topology.topology import series_of
from tests.support.cluster_streams import STEP, cluster
from tests.support.streams import T, record, replayed


def last_verdict(records, **settings):
    return replayed(records, step=STEP, **settings)[1][-1]


def generations(every, count):
    def pods(row):
        names = (f"cart-{row // every}-{n}" for n in range(count))
        return [{"pod": name, "node": f"node-of-{name}"} for name in names]

    return pods


@pytest.mark.parametrize("renamed_every", [10_000, 30])
def test_the_one_slow_pod_of_ten_is_named(renamed_every):
    def slow(row, labels):
        return 6 if row >= 190 and labels["pod"].endswith("-7") else 1

    first = last_verdict(cluster(208, generations(renamed_every, 10), slow)).ranking[0]
    assert (first.service, first.pod) == ("cart", f"cart-{207 // renamed_every}-7")


def test_an_slo_over_the_pods_themselves_names_the_slow_one():
    slo = {"name": "cart", "series": 'request_seconds{service="cart"}', "above": 0.5}
    records = cluster(
        200, generations(999, 10), lambda row, at: 6 if row >= 180 and "-7" in at["pod"] else 1
    )
    verdict = last_verdict(records, slos=[slo])
    assert (verdict.status, verdict.ranking[0].pod) == ("found", "cart-0-7")


def test_an_slo_over_pods_that_are_all_slow_does_not_blame_their_caller():
    slo = {"name": "cart", "series": 'request_seconds{service="cart"}', "above": 0.5}
    records = cluster(200, generations(999, 10), lambda row, _: 6 if row >= 180 else 1)
    first = last_verdict(records, slos=[slo]).ranking[0]
    assert (first.service, first.pod) == ("cart", None)


@pytest.mark.parametrize("watched", ["web", "cart"])
def test_a_slow_backend_wins_over_the_many_pods_that_wait_for_it(watched):
    rng = np.random.default_rng(0)
    records = []
    for row in range(200):
        db = rng.normal(0.05, 0.004) + 0.6 * (row >= 180)
        carts = db * rng.normal(1, 0.1, 40) + rng.normal(0.1, 0.01, 40)
        records.append(record("request_seconds", row * STEP, db, service="db"))
        records.append(record("request_seconds", row * STEP, carts.mean() + 0.05, service="web"))
        for number, cart in enumerate(carts):
            labels = {"service": "cart", "pod": f"cart-{number}"}
            records.append(record("request_seconds", row * STEP, cart, **labels))
    slo = {"name": "slow", "series": f'request_seconds{{service="{watched}"}}', "above": 0.5}
    verdict = last_verdict(records, slos=[slo])
    assert (verdict.status, verdict.ranking[0].service) == ("found", "db")


def test_a_rollout_that_doubles_latency_is_named_against_the_old_pods_baseline():
    def pods(row):
        version = "v2" if row >= 180 else "v1"
        return [{**labels, "version": version} for labels in generations(30, 20)(row)]

    verdict = last_verdict(cluster(200, pods, lambda _, at: 2 if at["version"] == "v2" else 1))
    first = verdict.ranking[0]
    assert (verdict.status, first.service, first.pod) == ("found", "cart", None)
    assert (first.rollout.before, first.rollout.after) == ("v1", "v2")
    assert first.rollout.time == T + 180 * STEP
    assert first.evidence[0].series == "request_seconds"
    assert first.evidence[0].before == pytest.approx(0.2, rel=0.05)
    assert not verdict.skipped


def test_a_version_from_long_before_is_not_evidence():
    def pods(row):
        return [{"pod": "cart-0", "version": "v2" if row >= 40 else "v1"}]

    verdict = last_verdict(cluster(220, pods, lambda row, _: 2 if row >= 200 else 1))
    assert (verdict.ranking[0].service, verdict.ranking[0].rollout) == ("cart", None)


def test_a_pod_that_ends_without_a_successor_stays_visible():
    records = cluster(100, lambda row: generations(999, 3 - (row >= 90))(row), lambda *_: 1)
    window = derived(replayed(records, step=STEP)[0].engine.views()[0].window())
    ended = [at for at, series in enumerate(window.series) if series.pod == "cart-0-2"]
    values = window.read(np.array(ended))
    assert np.isfinite(values[:, :90]).all()
    assert np.isnan(values[:, 92:]).all()


def test_a_service_whose_series_all_stop_is_evidence():
    rng = np.random.default_rng(0)
    records = []
    for row in range(200):
        latency = rng.normal(0.1, 0.005) + (row >= 180)
        records.append(record("request_seconds", row * STEP, latency, service="web"))
        for service in ("mail", "search", "cart")[: 2 if row >= 180 else 3]:
            for name in ("memory_bytes", "cpu_ratio"):
                records.append(record(name, row * STEP, rng.normal(1, 0.01), service=service))
    first = last_verdict(records).ranking[0]
    assert (first.service, first.evidence[0].after) == ("cart", None)


@pytest.mark.parametrize(
    ("pod", "workload"),
    [
        ("cart-7d9f8b6c54-x2x4z", "cart"),
        ("orders-db-2", "orders-db"),
        ("node-exporter-8kqpw", "node-exporter"),
        ("front-proxy", "front-proxy"),
    ],
)
def test_a_pod_with_no_service_label_belongs_to_its_workload(pod, workload):
    series = series_of(f'memory_bytes{{pod="{pod}"}}')
    assert (series.service, series.pod, series.metric) == (workload, pod, "memory_bytes")


def cadvisor(containers):
    """A window of memory series. Each is (its rows, value, pod, container, image)."""
    records = [
        record(
            "container_memory_rss",
            row * STEP,
            value,
            service="kubelet",
            pod=pod,
            container=container,
            image=image,
            id=f"/kubepods/{number}",
        )
        for row in range(100)
        for number, (rows, value, pod, container, image) in enumerate(containers)
        if row in rows
    ]
    return replayed(records, step=STEP)[0].engine.views()[0].window()


BEFORE, AFTER, ALWAYS = range(80), range(80, 100), range(100)


def test_a_rollout_is_from_a_containers_own_old_image():
    old, new = "cart-7d9f8b6c5d-x2k4p", "cart-5b7f5657f6-xbjjw"
    window = cadvisor(
        [
            (BEFORE, 1, old, "cart", "cart:1"),
            (BEFORE, 1, old, "proxy", "proxy:9"),
            (AFTER, 1, new, "cart", "cart:2"),
            (AFTER, 1, new, "proxy", "proxy:9"),
            (ALWAYS, 1, "web-7d9f8b6c5d-bbbbb", "", "pause:3.9"),
            (AFTER, 1, "web-7d9f8b6c5d-ccccc", "", "pause:3.10"),
            (BEFORE, 1, "backup-29391234-x2k4p", "", ""),
            (AFTER, 1, "backup-29391294-x2k4p", "", ""),
            (BEFORE, 1, "mail-7d9f8b6c5d-x2k4p", "", ""),
            (AFTER, 1, "mail-5b7f5657f6-x2k4p", "", ""),
        ]
    )
    found = rollouts_near(rollouts_in(window), window.times, T + 82 * STEP)
    assert {name: (one.before, one.after) for name, one in found.items()} == {
        "cart": ("cart:1", "cart:2"),
        "mail": ("7d9f8b6c5d", "5b7f5657f6"),
    }


def test_a_restarted_container_carries_on_its_own_history():
    levels = {("db-0", "db"): 1, ("db-0", "proxy"): 2, ("db-1", "db"): 3, ("db-1", "proxy"): 4}
    lives = [
        (rows, level, *own, "db:1") for own, level in levels.items() for rows in (BEFORE, AFTER)
    ]
    window = derived(cadvisor([*lives[1::2], *reversed(lives[::2])]))
    held = {
        (series.pod, series.labels["container"]): set(window.read(np.array([at]))[0])
        for at, series in enumerate(window.series)
        if series.service == "db"
    }
    assert held == {own: {level} for own, level in levels.items()}
