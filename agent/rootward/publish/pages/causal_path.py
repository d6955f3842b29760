"""The steps from a cause to the outcome, and which links between them are known."""

from typing import NamedTuple

from rootward.model.verdict import Evidence, RankedService, Verdict
from rootward.publish.text.cause import subject

_MOST_BETWEEN = 6


class Step(NamedTuple):
    name: str
    role: str
    """`cause`, `between`, `outcome`, or `unknown` for a stretch that the metrics don't show."""
    evidence: Evidence | None = None
    service: str | None = None
    """The outcome's."""


def steps_from(cause: RankedService, verdict: Verdict, outcome_service: str | None) -> list[Step]:
    leads = {
        e.service: e.evidence[0] for e in verdict.ranking if e.evidence and e.kind == "service"
    }
    is_place = cause.kind in ("node", "zone")
    if len(cause.path) > 1:
        between = [Step(name, "between", leads.get(name)) for name in cause.path[1:]]
        if not between[-1].evidence:
            # The path ends at the outcome's service, which has only the outcome to show.
            outcome_service = between.pop().name
    elif not is_place and (cause.path or cause.service == outcome_service):
        between = []
    else:
        between = [Step("Links not known", "unknown")]
    if len(between) > _MOST_BETWEEN:
        middle = slice(_MOST_BETWEEN - 2, -1)
        between[middle] = [Step(f"{len(between[middle])} more services", "between")]
    return [
        Step(subject(cause), "cause", next(iter(cause.evidence), None)),
        *between,
        Step(verdict.title, "outcome", verdict.outcome, outcome_service),
    ]
