"""The SLOs and their incidents at a glance, for people and for programs."""

from collections.abc import Callable, Mapping, Sequence

import msgspec

from rootward.model.status import WHY_UNJUDGED, SloStatus
from rootward.model.verdict import Verdict
from rootward.publish.pages.rendering import render
from rootward.survival.tracking.finding import Finding

Link = Callable[[Verdict], str]

_URGENCY = ("firing", "pending", "no_data", "ok")
_MOST_ROWS = 200


def index_page(
    slos: Sequence[SloStatus],
    verdicts: Sequence[Verdict],
    link: Link,
    findings: Sequence[Finding] = (),
    unreadable: Mapping[str, str] | None = None,
) -> str:
    return render(
        "index.html",
        slos=sorted(slos, key=lambda slo: _URGENCY.index(slo.state)),
        firing=[verdict for verdict in verdicts if verdict.state == "firing"],
        recent=[verdict for verdict in verdicts if verdict.state != "firing"],
        findings=findings,
        unreadable=unreadable or {},
        most_rows=_MOST_ROWS,
        why=WHY_UNJUDGED,
        link=link,
    )


def index_json(slos: Sequence[SloStatus], verdicts: Sequence[Verdict], link: Link) -> bytes:
    """Each incident is its verdict, with the address of its report. NaN becomes null."""
    incidents = [{**verdict.to_dict(), "report": link(verdict)} for verdict in verdicts]
    return msgspec.json.encode({"slos": slos, "incidents": incidents}, enc_hook=float)
