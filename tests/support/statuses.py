"""An agent's status with every part filled in."""

import re

from msgspec.structs import replace

from rootward.model.status import (
    AgentStatus,
    GraphCause,
    GraphStatus,
    InputStatus,
    SinkStatus,
    SloStatus,
    SnapshotStatus,
)
from rootward.model.verdict import RankedService, Verdict
from rootward.publish.pages import index_page

AWKWARD_NAMES = (
    '<img src=x onerror="alert(1)">\\ ${job} {{slo}} é',
    "a\nrootward_shards 9\r\0",
    "<&>" * 1333 + "1",
    "<&>" * 1333 + "2",
)


def ranked(*services):
    """The first is the cause. Each has half the share of the one before, and a path to `web`."""
    return tuple(
        RankedService(
            service=service,
            role="symptom" if place else "cause",
            score=0.9 / (place + 1),
            share=0.8 / 2**place,
            evidence=(),
            path=(service, "web"),
        )
        for place, service in enumerate(services)
    )


def of_every_kind():
    """Two causes, of which the second shares its name with a symptom."""
    node, traffic, web, postgres, zone = ranked("n1", "web", "web", "postgres", "eu-1a")
    return (
        replace(node, kind="node", finding="network", path=("n1", "cart", "web")),
        replace(
            traffic, kind="traffic", role="cause", finding="traffic_surge", slice={"tenant": "acme"}
        ),
        replace(web, path=("web",)),
        replace(postgres, kind="dependency", role="suspect"),
        replace(zone, kind="zone", role="bystander", share=None, path=()),
    )


def verdict(ranking, **changes):
    facts = {"id": "latency-1", "revision": 1, "state": "firing", "slo": "latency", "onset": 1}
    return Verdict(**facts | {"status": "found", "reason": "", "ranking": tuple(ranking)} | changes)


def watching(slos, **facts):
    """The status of a replay with these SLOs."""
    empty = {"samples": 0, "dropped": {}, "series": 0, "history_seconds": 0, "row_time": None}
    return AgentStatus(InputStatus(slos=tuple(slos), **empty | facts), ())


def still_index(slos, verdicts, link):
    """The index without its refresh, which a slow test would see as a second request."""
    page = index_page(watching(slos), verdicts, link, now=0)
    return re.sub(r'<meta http-equiv="refresh"[^>]*>', "", page)


def full_status(*firing):
    status = InputStatus(
        connected=True,
        lags={"metrics": 0},
        unreadable={"audit": "reading it is forbidden"},
        samples=10,
        dropped={"malformed": 1},
        alerts={"explained": 1},
        series=2,
        history_seconds=60,
        row_time=1,
        slos=(SloStatus("latency", "firing", 0.5, {300: 20, 3600: 15}, 1, unjudged="no_samples"),),
    )
    sinks = (SinkStatus("kafka", 0, 1, 0, 0),)
    graphs = (
        GraphStatus(None, "found", 1, {"failed": 20}, (GraphCause("image", "2", "root", 1),)),
    )
    return AgentStatus(status, firing, sinks=sinks, snapshots=SnapshotStatus(1, 0), graphs=graphs)
