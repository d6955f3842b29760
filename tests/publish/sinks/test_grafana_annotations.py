import re

import pytest

from rootward.publish.sinks import send_test
from tests.support.notifying import (
    HOSTILE,
    T,
    deliver,
    ended,
    found,
    outbox_for,
    ranked,
    sinks_for,
    unsure,
)
from tests.support.receivers import LOSE_REPLY, NORMAL, GrafanaReceiver, Reply


@pytest.fixture
def grafana():
    with GrafanaReceiver() as receiver:
        receiver.config = {"grafana": [{"url": receiver.url, "token": receiver.TOKEN}]}
        yield receiver


def test_one_annotation_follows_an_incident_through_a_lost_reply_and_lost_state(grafana):
    grafana.faults += [NORMAL, LOSE_REPLY]
    with outbox_for(**grafana.config) as outbox:
        deliver(outbox, unsure())
        deliver(outbox, found(revision=2))
    assert "Look at orders-db" in grafana.accepted[0]["text"]
    with outbox_for(**grafana.config) as outbox:
        deliver(outbox, ended(found(revision=2)))
    (annotation,) = grafana.accepted
    assert (annotation["time"], annotation["timeEnd"]) == (1000 * (T - 60), 1000 * (T + 1200))
    assert "rootward" in annotation["tags"]
    assert "Resolved: checkout, traced to orders-db" in annotation["text"]


def test_incidents_from_catching_up_are_annotated(grafana):
    with outbox_for(**grafana.config) as outbox:
        outbox.hold(True)
        deliver(outbox, found("a"), found("b"), ended(found("a")))
    assert len(grafana.accepted) == 2


def test_names_stay_text(grafana):
    with outbox_for(**grafana.config) as outbox:
        deliver(outbox, found(HOSTILE, HOSTILE, ranking=(ranked(HOSTILE, slice={"a": HOSTILE}),)))
    text = grafana.accepted[0]["text"]
    assert set(re.findall(r"<(\W?\w+)", text)) == {"b", "/b", "br", "a", "/a"}
    assert "&lt;img src=x&gt;" in text


def test_a_test_says_what_is_wrong(grafana):
    sinks = sinks_for(**grafana.config)
    assert send_test(sinks) == {"grafana": None}
    assert "Test message" in grafana.accepted[0]["text"]
    grafana.faults.append(Reply(body="<html>Sign in</html>"))
    assert "check the URL" in send_test(sinks)["grafana"]
    assert send_test(sinks_for(grafana=[{"url": grafana.url}])) == {"grafana": "HTTP 401"}
