"""One run of the testbed, with one kind of fault, and the stores' faults alone.

`benchmarks/testbed.py` has the full set.
"""

import os
import re
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress

import numpy as np
import pytest

from rootward.model.series import NAME
from tests.support.processes import eventually, free_port
from tests.testbed.agreement import CHECKS, differences
from tests.testbed.exporters import JOBS, NODE
from tests.testbed.layout import POSTGRES, REDIS
from tests.testbed.rig import rig
from tests.testbed.runs import Fault
from tests.testbed.stores import Pool, postgres, redis, sql, without_index

pytestmark = [pytest.mark.process, pytest.mark.xdist_group("testbed")]

ATTEMPTS = 4


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    with rig(tmp_path_factory.mktemp("testbed"), seconds=500) as testbed:

        def latency_is(state):
            return testbed.agent.value("slo_state", slo="latency", state=state)

        eventually(lambda: testbed.agent.value("history_seconds") >= 40 and latency_is("ok"), 120)

        def last_verdict():
            return testbed.faults[-1].revisions(testbed.broker.verdicts())[-1:]

        # Other work on the machine can slow a bystander at the same moment, and then "can't tell"
        # is the right answer. How often that happens is the benchmark's to measure.
        for _ in range(ATTEMPTS):
            testbed.inject("delay", "orders", seconds=15)
            eventually(lambda: any(verdict["state"] == "resolved" for verdict in last_verdict()))
            if last_verdict()[0]["status"] == "found":
                break
            time.sleep(10)
        return testbed.run()


@pytest.fixture(scope="module")
def window(run):
    return run.replay(exclude=[])[1]


def test_a_slow_service_is_named_from_the_agents_own_trigger(run):
    fault = run.faults[-1]
    verdict = fault.revisions(run.verdicts)[-1]
    assert fault.is_named_by(verdict), verdict
    assert verdict["slo"] == "latency"


@pytest.mark.parametrize("check", CHECKS)
def test_rates_and_quantiles_agree_with_prometheus(run, window, check):
    found = differences(window, run.answers)[check]
    assert len(found) > 100
    # On a busy machine scrapes fail or share a row, and then the two read different samples.
    assert np.mean(found <= CHECKS[check].tolerance) >= 0.95


@pytest.mark.parametrize("job", JOBS.values())
def test_each_series_has_the_type_that_its_exporter_states(run, window, job):
    stated = run.types[job]
    read = {
        (series.labels[NAME], series.metric_type)
        for series in window.series
        if series.labels.get("job") == job and series.labels[NAME] in stated
    }
    assert {name: ours for name, ours in read if ours != stated[name]} == {}
    assert len(read) > 100


@pytest.mark.parametrize(
    ("subject", "prefix"), [(NODE, "node_"), (POSTGRES, "pg_"), (REDIS, "redis_")]
)
def test_series_go_to_the_store_or_node_unless_they_are_the_exporters_own(window, subject, prefix):
    services = {"measured": set(), "own": set()}
    for series in window.series:
        if series.labels.get("job") == JOBS[subject]:
            if re.match(r"go_|process_|\w+_exporter_", name := series.labels[NAME]):
                services["own"].add(series.service)
            elif name.startswith(prefix) and not re.search("_scrape_|_textfile_", name):
                services["measured"].add(series.service)
    expected = os.uname().nodename if subject == NODE else subject
    assert services == {"measured": {expected}, "own": {JOBS[subject]}}


def test_queries_read_the_whole_table_until_the_fault_is_interrupted(tmp_path):
    port, explain = free_port(), "EXPLAIN UPDATE accounts SET paid = paid + 1 WHERE id = 7"
    with postgres(tmp_path, port):
        assert "Index Scan" in sql(port, explain)
        with suppress(InterruptedError), without_index(port):
            assert "Seq Scan" in sql(port, explain)
            assert Pool(POSTGRES, port).update(7)
            raise InterruptedError
        assert "Index Scan" in sql(port, explain)


def test_a_query_waits_for_a_paused_redis_and_is_then_answered(tmp_path):
    with ThreadPoolExecutor() as threads, redis(tmp_path, free_port()) as server:
        pool = Pool(REDIS, server.port)
        assert pool.update(7)
        with server.frozen():
            waiting = threads.submit(pool.update, 7)
            eventually(server.has_unread_request)
            assert not wait([waiting], timeout=0.5).done
        assert waiting.result(60)


def test_a_wrong_found_counts_in_any_revision_of_any_incident_of_the_fault():
    revisions = [
        ("first", 110, "found", "payments"),
        ("first", 110, "inconclusive", "web"),
        ("first", 110, "found", POSTGRES),
        ("second", 115, "found", "orders"),
        ("later", 200, "found", "stock"),
    ]
    verdicts = [
        {"id": incident, "alerted": alerted, "status": status, "ranking": [{"service": top}]}
        for incident, alerted, status, top in revisions
    ]
    assert Fault("lock", POSTGRES, 100, 120).wrongly_found(verdicts) == {"payments", "orders"}
