"""The steps from a cause to the outcome, and which links between them are known."""

from typing import NamedTuple

from rootward.model.verdict import Evidence, RankedService, Verdict
from rootward.publish.text.cause import subject

_MOST_BETWEEN = 12


class Step(NamedTuple):
    name: str
    role: str
    """`cause`, `between`, `outcome`, `more` for several, or `unknown` for a stretch not shown."""
    evidence: Evidence | None = None


def steps_from(cause: RankedService, verdict: Verdict) -> list[Step]:
    carrying = {
        e.service: e.evidence[0] for e in verdict.ranking if e.evidence and e.kind == "service"
    } | {evidence.service: evidence for evidence in cause.path_evidence}
    is_place = cause.kind in ("node", "zone")
    if cause.path:
        # Traffic's path begins at the service that it overloads. Every path ends at the outcome's.
        names = cause.path[cause.kind != "traffic" : -1]
        between = [Step(name, "between", carrying.get(name)) for name in names]
    elif not is_place and verdict.outcome and cause.service == verdict.outcome.service:
        between = []
    else:
        between = [Step("Links not known", "unknown")]
    if len(between) > _MOST_BETWEEN:
        middle = slice(_MOST_BETWEEN - 2, -1)
        between[middle] = [Step(f"{len(between[middle])} more services", "more")]
    return [
        Step(subject(cause), "cause", next(iter(cause.evidence), None)),
        *between,
        Step(verdict.title, "outcome", verdict.outcome),
    ]
