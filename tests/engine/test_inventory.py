from rootward.engine.inspection import inspect
from rootward.simulate.cluster.runs import shop_run
from tests.support.cluster import replay_of
from tests.support.live_engine import LiveRun
from tests.support.streams import record, slow_database


def test_the_index_finds_what_inspect_does():
    engine = replay_of(shop_run("slow-disk", 0)).engine
    [relations] = inspect(engine).relations.values()
    [found] = engine.status().inventories
    calls = {(name, callee) for name, one in relations.workloads.items() for callee in one.callees}
    assert min(len(found.workloads), len(found.nodes), len(found.calls)) > 2
    assert found.workloads == relations.workloads.keys()
    assert (found.nodes, found.calls) == (relations.nodes.keys(), calls)


def test_stock_is_taken_only_when_asked_and_when_series_have_changed():
    live, records = LiveRun(baseline="15m"), list(slow_database(400, faulty=()))
    live.poll(records[:70])
    [first] = live.engine.status().inventories
    live.poll(records[70:140])
    assert live.engine.status().inventories[0] is first

    live.poll([record("up", 15 * 20, 1, service="brief")])
    assert live.engine.status(take_stock=False).inventories[0] is first
    assert live.engine.status().inventories[0].workloads == {*first.workloads, "brief"}

    for start in range(140, len(records), 70):
        live.poll(records[start : start + 70])
        [last] = live.engine.status().inventories
    assert last.workloads == first.workloads
