import re
from itertools import pairwise

import pytest

from rootward.model.verdict import Evidence, Rollout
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
from tests.support.processes import eventually
from tests.support.receivers import (
    NORMAL,
    Receiver,
    Reply,
    SlackReceiver,
    TeamsReceiver,
    slack_text,
    teams_text,
)

SERVICES = {
    "slack": (SlackReceiver, slack_text),
    "teams": (TeamsReceiver, teams_text),
    "webhook": (Receiver, lambda body: body["text"]),
}


@pytest.fixture(params=SERVICES)
def chat(request):
    kind, text = SERVICES[request.param]
    with kind() as receiver:
        receiver.config = {request.param: [{"url": f"{receiver.url}/hook"}]}
        receiver.texts = lambda: [re.sub("[`*]", "", text(body)) for body in receiver.accepted]
        yield receiver


@pytest.fixture
def slack():
    with SlackReceiver() as receiver:
        bot = {"token": receiver.TOKEN, "channel": "#ops", "api_url": f"{receiver.url}/api/"}
        receiver.config = {"slack": [bot]}
        yield receiver


def test_a_message_leads_with_the_cause_and_gives_the_evidence(chat):
    rollout = Rollout(label="version", before="v1", after="v2", time=T - 90)
    cause = ranked("db", pod="db-2", path=("db", "orders", "web"), rollout=rollout)
    with outbox_for(**chat.config) as outbox:
        deliver(outbox, found(cause="db", ranking=(cause, ranked("orders", "symptom"))))
    (text,) = chat.texts()
    assert text.removeprefix("🔴 ").splitlines()[:10] == [
        "Look at db (pod db-2): checkout is firing",
        "db is the first place to show the trouble (since 23:59 UTC).",
        "Next: Its metrics don't show why. Check its logs, and anything unmonitored that it calls.",
        "Cause: db, pod db-2",
        "• disk_wait_seconds 2 ms → 140 ms",
        "• Explains 88% of the change",
        "• Rollout: new version v2 (was v1) at 2025-12-31 23:58:30 UTC",
        "• Path to the SLO: db → orders → web",
        "Only symptoms: orders",
        "SLO: checkout, request_seconds 100 ms → 900 ms, since 2025-12-31 23:59:00 UTC",
    ]
    assert f"http://rootward.test/incidents/{T}?key=k".encode() in chat.requests[0].raw


def test_an_inconclusive_verdict_blames_nobody(chat):
    with outbox_for(**chat.config) as outbox:
        deliver(outbox, unsure(), ended(unsure()))
    opening, closing = chat.texts()
    assert "Can't tell the cause: checkout is firing" in opening
    assert "Changed, not shown to be the cause: cache" in opening
    assert "No cause was found." in closing
    assert "cache" not in closing


def test_thirty_slos_make_one_message_and_one_resolution_through_failures(chat):
    verdicts = [found(f"slo-{n:02}") for n in range(30)]
    chat.faults += [Reply(429, headers={"Retry-After": "0"}), Reply(500), NORMAL, Reply(503)]
    with outbox_for(**chat.config) as outbox:
        deliver(outbox, *verdicts)
        for verdict in verdicts:
            deliver(outbox, ended(verdict))
    opening, closing = chat.texts()
    assert "Look at orders-db: 30 SLOs are firing" in opening
    assert "slo-08 and 21 more" in opening
    assert "Resolved: 30 SLOs, traced to orders-db" in closing
    assert "after an alert of 20 min" in closing


@pytest.mark.parametrize("name", [HOSTILE, "&" * 4000, "😀" * 4000, "\x00\ud7ff" * 2000, ""])
def test_long_names_full_of_markup_stay_text_within_the_limits(chat, name):
    details = {
        "pod": name,
        "kind": "node",
        "finding": name,
        "slice": {name: name},
        "path": (name,) * 50,
        "rollout": Rollout(label=name, before=name, after=name, time=T),
        "evidence": (Evidence(series=name, name=name, before=None, after=1e300, pod=name, onset=0),)
        * 10,
    }
    roles = ("cause", "suspect", "symptom") * 20
    ranking = tuple(ranked(f"{name}{n or ''}", role, **details) for n, role in enumerate(roles))
    verdicts = [found(f"{name}{n}", name, ranking=ranking, scope=name) for n in range(30)]
    with outbox_for(**chat.config) as outbox:
        deliver(outbox, *verdicts)
        deliver(outbox, *map(ended, verdicts))
    assert len(chat.accepted) == 2
    for text in chat.texts():
        assert "<!channel>" not in text
        assert "\n😀<" not in text.replace("&lt;", "<").replace("\u2039", "<")


def test_gathering_ends_by_itself(chat):
    with outbox_for(gather="50ms", **chat.config) as outbox:
        outbox.add(found())
        eventually(lambda: chat.accepted)


def test_a_test_message_says_that_it_is_one_and_is_tried_once(chat):
    (name,) = chat.config
    assert send_test(sinks_for(**chat.config)) == {name: None}
    assert "Test message from Rootward" in chat.texts()[0]
    chat.faults.append(Reply(503, "<html>"))
    assert send_test(sinks_for(**chat.config)) == {name: "HTTP 503"}
    assert len(chat.requests) == 2


def test_requests_keep_their_pace(slack):
    with outbox_for(pace=0.1, **slack.config) as outbox:
        deliver(outbox, found("a", "x"), found("b", "y"), found("c", "z"))
    assert all(b.time - a.time >= 0.1 for a, b in pairwise(slack.requests))
    assert len(slack.requests) == 3


def test_a_webhook_gets_its_headers_the_verdict_and_a_key_that_pairs_its_events():
    with Receiver() as receiver:
        hook = {"url": f"{receiver.url}/in?sig=a%2Fb", "headers": {"X-Key": "k"}}
        with outbox_for(webhook=[hook]) as outbox:
            deliver(outbox, found("a"), found("b"))
            deliver(outbox, ended(found("a")), ended(found("b")))
    opened, resolved = receiver.accepted
    assert (opened["event"], resolved["event"]) == ("opened", "resolved")
    assert opened["group"] == resolved["group"]
    assert opened["verdict"] == found("a").to_dict()
    assert [incident["slo"] for incident in opened["incidents"]] == ["a", "b"]
    assert receiver.requests[0].headers["X-Key"] == "k"
    assert receiver.requests[0].query == {"sig": ["a/b"]}


def test_a_bot_edits_one_message_and_threads_the_rest_across_a_restart(slack):
    with outbox_for(**slack.config) as outbox:
        deliver(outbox, unsure("a"))
        deliver(outbox, found("a", revision=2))
        deliver(outbox, found("b"))
        saved = outbox.saved()
    ts = next(iter(slack.messages))
    assert "Look at orders-db: 2 SLOs" in slack.messages[ts]["text"]
    slack.faults += [NORMAL, Reply(body={"ok": False, "error": "internal_error"})]
    with outbox_for(saved=saved, **slack.config) as outbox:
        deliver(outbox, ended(found("a", revision=2)), ended(found("b")))
    assert [body.get("thread_ts") for body in slack.accepted] == [None, ts, ts]
    assert "Resolved: 2 SLOs" in slack.accepted[-1]["text"]
    assert "Resolved: 2 SLOs" in slack.messages[ts]["text"]
    assert "2 ms → 140 ms" in slack_text(slack.messages[ts])


def test_a_bot_gives_an_slo_with_another_cause_a_message_of_its_own(slack):
    with outbox_for(**slack.config) as outbox:
        deliver(outbox, found("a", "db"), found("b", "db"))
        deliver(outbox, found("b", "cache", revision=2))
    first, second = slack.messages.values()
    assert "Look at db" in first["text"]
    assert "Look at cache: b" in second["text"]
    assert "thread_ts" not in second


def test_a_bot_whose_message_was_deleted_posts_anew(slack):
    with outbox_for(**slack.config) as outbox:
        deliver(outbox, found())
        slack.messages.clear()
        deliver(outbox, ended(found()))
    assert [body.get("thread_ts") for body in slack.accepted] == [None, None]


def test_a_refusal_with_status_200_is_a_failure(slack):
    slack.config["slack"][0]["token"] = "xoxb-revoked"
    assert send_test(sinks_for(**slack.config)) == {"slack": "invalid_auth"}
    with outbox_for(**slack.config) as outbox:
        deliver(outbox, found())
        assert outbox.status()[0].given_up == 1
