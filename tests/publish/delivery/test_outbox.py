import logging
import subprocess
import sys
import time
from email.utils import formatdate

import msgspec
import pytest

from rootward.model.status import SinkStatus
from rootward.publish.delivery import sender, sink_queue
from rootward.publish.delivery.outbox import SavedOutbox
from rootward.publish.delivery.sink import DeliveryError, Sink
from rootward.publish.sinks.remote import RemoteSink
from tests.support.notifying import T, deliver, ended, found, outbox_for
from tests.support.processes import eventually
from tests.support.receivers import DRIP, HANG, LOSE_REPLY, NORMAL, Receiver, Reply

SECRET = "open_sesame"


class Log(Sink):
    name = "log"

    def __init__(self, is_up=True):
        self.is_up, self.verdicts = is_up, []

    def send(self, verdict):
        if not self.is_up:
            raise DeliveryError("down")
        self.verdicts.append(verdict)


@pytest.fixture
def hook():
    with Receiver() as receiver:
        receiver.config = {"webhook": [{"url": f"{receiver.url}/{SECRET}"}]}
        receiver.events = lambda: [(b["event"], b["verdict"]["slo"]) for b in receiver.accepted]
        yield receiver


@pytest.mark.parametrize("fault", [Reply(408), Reply(429), Reply(500), HANG, DRIP])
def test_a_passing_fault_is_retried(hook, fault):
    hook.faults.append(fault)
    with outbox_for(timeout="500ms", **hook.config) as outbox:
        deliver(outbox, found())
        (status,) = outbox.status()
    assert (status.delivered, status.given_up) == (1, 0)
    assert status.failures >= 1
    assert hook.accepted


@pytest.mark.parametrize("status", [302, 400, 404, 413])
def test_a_refusal_or_redirect_is_given_up_and_the_next_goes_out(hook, status):
    hook.faults.append(Reply(status, headers={"Location": f"{hook.url}/elsewhere"}))
    with outbox_for(**hook.config) as outbox:
        deliver(outbox, found("a", "x"), found("b", "y"))
        assert outbox.status() == (SinkStatus("webhook", 0, 1, 1, 1),)
    assert [request.path for request in hook.requests] == [f"/{SECRET}"] * 2
    assert hook.events() == [("opened", "b")]


@pytest.mark.parametrize(
    ("header", "least"),
    [("0.3", 0.3), ("date", 0.4), ("9" * 400, 0.4), ("soon", 0), ("1 Jan 99999 00:00:00 GMT", 0)],
)
def test_retry_after_is_obeyed_within_a_bound(hook, monkeypatch, header, least):
    monkeypatch.setattr(sender, "LONGEST_RETRY_AFTER_SECONDS", 0.4)
    header = formatdate(time.time() + 3600, usegmt=True) if header == "date" else header
    hook.faults.append(Reply(429, headers={"Retry-After": header}))
    with outbox_for(**hook.config) as outbox:
        deliver(outbox, found())
    refused, accepted = hook.requests
    assert accepted.time - refused.time >= least


def test_a_message_that_cannot_be_written_does_not_hold_up_the_next(hook):
    with outbox_for(**hook.config) as outbox:
        deliver(outbox, found("a", "x", onset=-1e300), found("b", "y"))
        assert outbox.status()[0].given_up == 1
    assert hook.events() == [("opened", "b")]


def test_a_hanging_sink_delays_neither_the_caller_nor_another_sink(hook):
    hook.faults.append(HANG)
    log, verdicts = Log(), [found(revision=n) for n in range(1, 50)]
    with outbox_for(log, gather=0, timeout=60, **hook.config) as outbox:
        outbox.add(verdicts[0])
        eventually(lambda: hook.requests)
        for verdict in verdicts[1:]:
            outbox.add(verdict)
        eventually(lambda: log.verdicts == verdicts)
        assert outbox.saved().sinks["webhook"].waiting == (verdicts[-1],)
        assert not outbox.drain(0)
        assert len(hook.requests) == 1


def test_a_full_queue_drops_replaced_revisions_first_and_counts_them(monkeypatch):
    monkeypatch.setattr(sink_queue, "MOST_WAITING", 4)
    log, kept = Log(is_up=False), [found("a"), found("b")]
    revisions = [found("c", revision=n) for n in range(1, 6)]
    with outbox_for(log) as outbox:
        for verdict in kept + revisions:
            outbox.add(verdict)
        log.is_up = True
        deliver(outbox)
        assert outbox.status()[0].given_up == 3
    assert log.verdicts == kept + revisions[-2:]


def test_chat_gives_up_in_the_end_and_does_not_keep_the_incident_open(hook, monkeypatch):
    monkeypatch.setattr(RemoteSink, "patience_seconds", 0)
    hook.faults += [NORMAL, Reply(500)]
    with outbox_for(**hook.config) as outbox:
        for verdict in (found("a"), ended(found("a")), found("b")):
            deliver(outbox, verdict)
        assert outbox.status()[0].given_up == 1
    assert hook.events() == [("opened", "a"), ("opened", "b")]


def test_catching_up_pages_only_for_what_is_still_open(hook):
    log, old, current = Log(), found("old", at=T - 9000), found("new", "cache", revision=2)
    verdicts = [old, found("new"), ended(old), current]
    with outbox_for(log, gather=0, **hook.config) as outbox:
        outbox.hold(True)
        for verdict in verdicts:
            outbox.add(verdict)
        eventually(lambda: log.verdicts == verdicts)
        assert not outbox.drain(30)
        outbox.hold(False)
        deliver(outbox, old, ended(old))
    assert hook.events() == [("opened", "new")]
    assert hook.accepted[0]["verdict"]["revision"] == 2


def test_a_restart_repeats_nothing_and_resolves_what_ended_meanwhile(hook):
    first, second = found(cause="x"), found(cause="y", revision=2)
    with outbox_for(**hook.config) as outbox:
        deliver(outbox, first)
        deliver(outbox, second)
        saved = outbox.saved()
    with outbox_for(saved=saved, **hook.config) as outbox:
        deliver(outbox, first)
        outbox.hold(True)
        for verdict in (second, ended(second), ended(second)):
            outbox.add(verdict)
        outbox.hold(False)
        deliver(outbox)
    assert [event for event, _ in hook.events()] == ["opened", "changed", "resolved"]


def test_unsent_verdicts_survive_a_restart_by_the_name_of_their_sink(hook):
    ops, added = {"url": hook.url + "/ops", "name": "ops"}, {"url": hook.url + "/added"}
    with outbox_for(Log(is_up=False), webhook=[ops]) as outbox:
        outbox.add(found())
        saved = outbox.saved()
    log = Log()
    with outbox_for(log, saved=saved, webhook=[added, ops]) as outbox:
        deliver(outbox)
    assert log.verdicts == [found()]
    assert [request.path for request in hook.requests] == ["/ops"]


def test_the_first_saved_format_is_still_read(hook):
    verdict = """{"onset": 1, "status": "inconclusive", "reason": "r", "id": "a-1", "revision": 1,
                  "state": "firing", "slo": "a", "alerted": 2}"""
    text = """{"sinks": {"webhook": {"waiting": [], "sent": [
        {"verdict": V, "topic": "a-1#1", "advice": [], "message": ["C1", "1.0"]}]}}}"""
    saved = msgspec.json.decode(text.replace("V", verdict), type=SavedOutbox)
    known = saved.sinks["webhook"].sent[0].verdict
    with outbox_for(saved=saved, **hook.config) as outbox:
        deliver(outbox, known, ended(known))
    assert hook.events() == [("resolved", "a")]


def test_memory_of_ended_incidents_is_bounded(hook, monkeypatch):
    monkeypatch.setattr(sink_queue, "MOST_ENDED", 3)
    with outbox_for(Log(), **hook.config) as outbox:
        for verdict in (found(at=T + 9000 * n) for n in range(6)):
            deliver(outbox, verdict, ended(verdict))
        assert [len(sink.sent) for sink in outbox.saved().sinks.values()] == [3, 0]


def test_adopted_incidents_are_not_announced_but_their_changes_and_end_are(hook):
    log, verdicts = Log(), [found("a", revision=2), found("b", revision=2)]
    changed = [found(slo, "cache", revision=4) for slo in "ab"]
    with outbox_for(log, **hook.config) as outbox:
        outbox.adopt({"webhook": verdicts})
        deliver(outbox, found("a", "x"), found("b", revision=3))
        assert not hook.requests
        deliver(outbox, *changed)
        deliver(outbox, *map(ended, changed))
    assert hook.events() == [("changed", "a"), ("resolved", "a")]
    assert len(log.verdicts) == 6


def test_released_incidents_are_forgotten_with_what_was_waiting(hook):
    with outbox_for(**hook.config) as outbox:
        deliver(outbox, found("a", "x"))
        outbox.add(found("b", "y"))
        outbox.release([found("a").id, found("b").id])
        deliver(outbox)
        assert outbox.saved().sinks["webhook"].sent == ()
    assert hook.events() == [("opened", "a")]


def test_no_secret_reaches_a_log_or_the_saved_state(hook, caplog):
    url = hook.url.replace("//", f"//user:{SECRET}@") + f"/{SECRET}?sig={SECRET}"
    echo = {"Location": url}
    hook.faults += [LOSE_REPLY, Reply(400, SECRET), Reply(404, url, echo), Reply(307, url, echo)]
    hook.faults.append(Reply(200, headers={f"bad header {SECRET}": "\0"}))
    caplog.set_level(logging.DEBUG)
    with outbox_for(webhook=[{"url": url, "headers": {"X-Key": SECRET}}]) as outbox:
        deliver(outbox, *(found(slo, slo) for slo in "abcd"))
        eventually(lambda: "HTTP 307" in caplog.text)
        assert SECRET not in caplog.text + repr(outbox.saved())


def test_an_unforeseen_error_is_logged_without_its_message(caplog):
    log = Log()
    log.send = lambda _: int(SECRET)
    with outbox_for(log) as outbox:
        outbox.add(found())
        eventually(lambda: "ValueError" in caplog.text or SECRET in caplog.text)
    assert SECRET not in caplog.text


@pytest.mark.process
def test_httpx_is_not_imported_until_something_is_sent():
    code = "import sys, rootward.publish.sinks; sys.exit('httpx' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
