"""Outside alerts, through their queue and the real engine."""

import json

import numpy as np
import pytest

from rootward.ingest.alertmanager import notices_in
from rootward.ingest.recording import batched
from rootward.runtime.live.alert_queue import AlertQueue
from rootward.runtime.replay import Replay
from tests.support.alerts import webhook
from tests.support.streams import LATENCY_SLO, T, config, record, slow_database

LENIENT = {**LATENCY_SLO, "above": 10}
OTHER = {"name": "other", "series": 'memory_bytes{service="search"}', "above": 1e12}
FIRED = T + 190 * 15


class AlertedAgent:
    def __init__(self, *slos, records=None):
        self.run = Replay(settings := config(slos=list(slos)))
        self.verdicts = list(self.run.verdicts(batched(records or slow_database(), "test")))
        self.queue = AlertQueue(settings, self.run.engine)

    def post(self, *bodies, now=0, catching_up=False):
        for body in bodies:
            for notice in notices_in(json.dumps(body).encode()):
                assert self.queue.receive(notice)
        jobs = self.queue.jobs(now, catching_up=catching_up, silent=False)
        return list(filter(None, map(self.run.analyst.work, jobs)))


@pytest.mark.parametrize(
    ("slos", "labels", "annotations", "slo"),
    [
        ([OTHER, LENIENT], {"alertname": "latency"}, {}, "latency"),
        ([OTHER, LENIENT], {"alertname": "X", "sloth_slo": "latency"}, {}, "latency"),
        ([OTHER, {**LENIENT, "alerts": '{team="shop"}'}], {"team": "shop"}, {}, "latency"),
        ([OTHER, LENIENT], {"alertname": "Slow", "service": "web"}, {}, "latency"),
        ([OTHER], {"alertname": "Slow", "service": "web"}, {}, "Slow:web"),
        ([OTHER], {"alertname": "Slow"}, {"rootward_outcome": "request_seconds"}, "Slow"),
    ],
)
def test_an_alert_is_mapped_by_its_labels_and_explained(slos, labels, annotations, slo):
    [verdict] = AlertedAgent(*slos).post(webhook(labels, FIRED, annotations=annotations))
    assert (verdict.slo, verdict.status, verdict.ranking[0].service) == (slo, "found", "db")
    assert (verdict.onset, verdict.alerts) == (T + 160 * 15, (labels,))


def test_a_services_histogram_serves_where_no_slo_does():
    records, totals = list(slow_database()), np.zeros(3)
    for row in range(200):
        totals += [10, 50, 100] if row >= 160 else [95, 100, 100]
        for bound, total in zip(("0.1", "0.5", "+Inf"), totals, strict=True):
            records.append(record("rpc_seconds_bucket", 15 * row, total, service="api", le=bound))
    alert = webhook({"alertname": "Slow", "service": "api"}, FIRED)
    [verdict] = AlertedAgent(OTHER, records=records).post(alert)
    assert (verdict.outcome.series, verdict.outcome.after) == ("rpc_seconds:p90", 0.5)


def test_repeats_cause_one_analysis_and_the_resolution_ends_it():
    agent, labels = AlertedAgent(LENIENT), {"alertname": "Slow", "service": "web"}
    firing = webhook(labels, FIRED)
    assert len(agent.post(firing, firing) + agent.post(firing)) == 1
    assert agent.queue.counts == {"explained": 1, "repeat": 2}
    [ended] = agent.post(webhook(labels, FIRED, "resolved"))
    assert (ended.state, ended.revision, ended.alerts) == ("resolved", 2, ())
    assert agent.post(firing) == []


def test_an_alert_joins_the_incident_that_the_detector_opened():
    agent, labels = AlertedAgent(LATENCY_SLO), {"alertname": "Slow", "service": "web"}
    [joined] = agent.post(webhook(labels, FIRED))
    assert (joined.id, joined.alerts) == (agent.verdicts[0].id, (labels,))
    [left] = agent.post(webhook(labels, FIRED, "resolved"))
    assert (left.state, left.alerts) == ("firing", ())


def test_an_alert_waits_for_its_rows_but_not_for_ever():
    agent = AlertedAgent(LENIENT)
    assert agent.post(webhook({"alertname": "latency"}, T + 10_000), now=0) == []
    assert agent.post(now=100, catching_up=True) == []
    assert agent.post(now=100)[0].status == "found"


def test_an_alert_that_is_never_repeated_or_resolved_expires():
    agent, alert = AlertedAgent(LENIENT), webhook({"alertname": "latency"}, FIRED)
    agent.post(alert)
    assert agent.post(alert, now=4 * 3600) + agent.post(now=8 * 3600) == []
    assert agent.post(now=9 * 3600)[0].state == "resolved"


@pytest.mark.parametrize(
    ("labels", "counts"),
    [({"service": "nobody"}, {"unmapped": 1}), ({"alertname": "RootwardVerdict"}, {})],
)
def test_unknown_alerts_and_our_own_page_nobody(labels, counts):
    agent = AlertedAgent(LENIENT)
    assert agent.post(webhook({"service": "web", **labels}, FIRED)) == []
    assert agent.queue.counts == counts
