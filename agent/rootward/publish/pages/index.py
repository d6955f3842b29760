"""Whether the agent works, with its SLOs and incidents, for people and for programs."""

import heapq
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

import msgspec

from rootward.model.inventory import Inventory
from rootward.model.status import AgentStatus, SloStatus
from rootward.model.verdict import Verdict
from rootward.publish.pages.health import Problem, problems_of
from rootward.publish.pages.rendering import render
from rootward.publish.pages.slo_line import dated, slo_line
from rootward.survival.tracking.finding import Finding

Link = Callable[[Verdict], str]

REFRESH_SECONDS = 10
_URGENCY = ("firing", "pending", "no_data", "ok")
_MOST_ROWS, _MOST_NAMES, _MOST_PROBLEMS = 200, 40, 10

_WHY_DROPPED: Mapping[str, str] = {
    "bad_time": "no usable timestamp",
    "clock_ahead": "stamped far ahead of the rest",
    "conflicting_writers": "two writers send the same series",
    "damaged_batch": "a Kafka batch that can't be unpacked",
    "duplicate": "read twice, and counted once",
    "empty": "a record with no value",
    "excluded": "by include or exclude, or the agent's own metrics",
    "label_bytes": "see limits.label_bytes",
    "label_limit": "see limits.labels and limits.label_length",
    "late": "too late to be put into the history",
    "lost_to_retention": "deleted before the agent read it",
    "malformed": "not valid in the topic's format",
    "non_finite": "an infinite value",
    "scope_limit": "see limits.scopes",
    "series_limit": "see limits.series",
    "too_large": "see limits.record_bytes",
    "unsupported": "a kind of metric that the agent can't use",
}


def index_page(
    status: AgentStatus,
    verdicts: Sequence[Verdict],
    link: Link,
    now: float,
    findings: Sequence[Finding] = (),
) -> str:
    slos, inventory = _watched(status), Inventory.joined(status.input.inventories)
    problems = problems_of(status, slos, inventory, now)
    slos.sort(key=lambda slo: _URGENCY.index(slo.state))
    open_incidents = _open_incidents(status, verdicts)
    return render(
        "index.html",
        status=status,
        now=now,
        refresh_seconds=REFRESH_SECONDS,
        open_incidents=open_incidents,
        heading=_heading(open_incidents, problems),
        problems=problems,
        slos=slos,
        line_of=lambda slo: slo_line(slo, status.input, inventory, now),
        dated=lambda time: dated(time, now),
        firing=[verdict for verdict in verdicts if verdict.state == "firing"],
        recent=[verdict for verdict in verdicts if verdict.state != "firing"],
        findings=findings,
        found=_found(inventory),
        dropped=_dropped(status),
        why_dropped=_WHY_DROPPED,
        most_rows=_MOST_ROWS,
        most_problems=_MOST_PROBLEMS,
        link=link,
    )


def index_json(status: AgentStatus, verdicts: Sequence[Verdict], link: Link, now: float) -> bytes:
    """Each incident is its verdict, with the address of its report. NaN becomes null."""
    seen, inventory = status.input, Inventory.joined(status.input.inventories)
    problems = problems_of(status, _watched(status), inventory, now)
    index = {
        "slos": [{**vars(slo), "measure": inventory.measures.get(slo.name)} for slo in seen.slos],
        "incidents": [{**verdict.to_dict(), "report": link(verdict)} for verdict in verdicts],
        "time": now,
        "headline": _heading(_open_incidents(status, verdicts), problems),
        "problems": [problem._asdict() for problem in problems],
        "kafka": status.kafka and {**vars(status.kafka), "connected": seen.connected},
        "topics": [
            vars(one) | {"lag": seen.lags.get(one.name), "problem": seen.unreadable.get(one.name)}
            for one in seen.topics
        ],
        "data_time": seen.data_time,
        "history": {
            "held": seen.history_seconds,
            "needed": seen.needed_seconds,
            "baseline": seen.baseline_seconds,
        },
        "dropped": _dropped(status),
        "series": seen.series,
        "found": _found(inventory),
        "unmatched": inventory.unmatched,
    }
    return msgspec.json.encode(index, enc_hook=float)


def _watched(status: AgentStatus) -> list[SloStatus]:
    """A routed partition that has no scope says nothing of the SLOs that the others watch."""
    slos = status.input.slos
    if status.shards <= 1:
        return list(slos)
    watched = [slo for slo in slos if slo.scope is not None or slo.matched or slo.state == "firing"]
    telling_last = sorted(slos, key=lambda slo: slo.unjudged != "no_input")
    return watched or list({slo.name: slo for slo in telling_last}.values())


def _open_incidents(status: AgentStatus, verdicts: Sequence[Verdict]) -> int:
    """An SLO fires a moment before its first verdict exists."""
    return max(sum(one.state == "firing" for one in some) for some in (verdicts, status.input.slos))


def _heading(count: int, problems: Sequence[Problem]) -> str:
    """Never "No open incidents" alone while one could be missed."""
    incidents = [f"{count} open incident{'s' * (count > 1)}"] if count else []
    return ". ".join([*incidents, *(one.headline for one in problems[:1])]) or "No open incidents"


def _dropped(status: AgentStatus) -> dict[str, int]:
    counts = sorted(status.input.dropped.items(), key=lambda pair: -pair[1])
    return {reason: count for reason, count in counts if count}


def _found(inventory: Inventory) -> dict[str, dict[str, Any]]:
    def some(names: Collection[Any]) -> dict[str, Any]:
        return {"count": len(names), "first": heapq.nsmallest(_MOST_NAMES, names)}

    return {kind: some(getattr(inventory, kind)) for kind in ("workloads", "nodes", "calls")}
