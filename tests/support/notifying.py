"""Verdicts to deliver, and an outbox that points at local receivers."""

from contextlib import closing, contextmanager
from unittest.mock import patch

import msgspec
from msgspec.structs import replace

from rootward.config.load import config_from
from rootward.model.verdict import Evidence, RankedService, Verdict
from rootward.publish.delivery import sender
from rootward.publish.delivery.outbox import Outbox, SavedOutbox
from rootward.publish.sinks import notify_sinks
from rootward.publish.sinks.chat import ChatSink

T = 1767225600
MARKUP = "<!channel> & `*x*` @here [a](http://x.test) <at>b</at> {{DATE(1)}} <img src=x>\n😀"
HOSTILE = (MARKUP * 100)[:4000]
MINIMAL_CONFIG = {
    "kafka": {"brokers": ["127.0.0.1:9092"], "topics": ["metrics"], "format": "prometheus-json"},
    "slos": [{"name": "latency", "series": "latency"}],
}


def ranked(service, role="cause", series="disk_wait_seconds", **fields):
    evidence = Evidence(series=series, name=f"{service}/{series}", before=0.002, after=0.14)
    defaults = {"score": 0.9, "share": 0.88 if role == "cause" else None, "evidence": (evidence,)}
    return RankedService(service=service, role=role, **defaults | fields)


def found(slo="checkout", cause="orders-db", at=T, **fields):
    defaults = {
        "id": f"{slo}-{at}",
        "revision": 1,
        "state": "firing",
        "onset": at - 60,
        "alerted": at,
        "status": "found",
        "reason": f"{cause} changed on its own.",
        "outcome": Evidence(series="request_seconds", name="web/latency", before=0.1, after=0.9),
        "ranking": (ranked(cause, path=(cause, "orders", "web")), ranked("orders", "symptom")),
    }
    return Verdict(slo=slo, **defaults | fields)


def unsure(slo="checkout", suspect="cache", **fields):
    doubt = {"status": "inconclusive", "reason": "Nothing stands out."}
    return found(slo, ranking=(ranked(suspect, "suspect"),), **doubt | fields)


def ended(verdict):
    return replace(verdict, revision=verdict.revision + 1, state="resolved", resolved=T + 1200)


def link(verdict):
    return f"http://rootward.test/incidents/{verdict.alerted:.0f}?key=k&v=1"


def sinks_for(**notify):
    return notify_sinks(config_from(MINIMAL_CONFIG | {"notify": notify}).notify, link)


@contextmanager
def outbox_for(*extra_sinks, saved=None, pace=0, **notify):
    """With short waits, and `saved` taken through JSON as a snapshot would."""
    if saved:
        saved = msgspec.json.decode(msgspec.json.encode(saved), type=SavedOutbox)
    with patch.object(ChatSink, "pace_seconds", pace):
        sinks = sinks_for(**{"gather": 60} | notify)
    waits = {"FIRST_WAIT_SECONDS": 0.01, "LONGEST_WAIT_SECONDS": 0.05, "FIRST_REFRESH_SECONDS": 0}
    with patch.multiple(sender, **waits), closing(Outbox([*sinks, *extra_sinks], saved)) as outbox:
        yield outbox


def deliver(outbox, *verdicts):
    """Sends them as if they had come within one gathering."""
    for verdict in verdicts:
        outbox.add(verdict)
    assert outbox.drain(30)
