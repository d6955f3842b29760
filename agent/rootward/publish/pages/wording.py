"""The phrases of a report that take some working out."""

from typing import NamedTuple

from rootward.model.verdict import Evidence, Verdict
from rootward.publish.text.units import change, span


class Summary(NamedTuple):
    """A sentence, cut around its figures."""

    opening: str
    figures: tuple[str, str] | None = None
    closing: str = ""


def summary(verdict: Verdict) -> Summary:
    """The verdict's reason, with its figures in the units that the rest of the page uses."""
    for lead in verdict.ranking[0].evidence[:1] if verdict.ranking else ():
        if lead.before is not None and lead.after is not None:
            rate = " a second" if lead.per_second else ""
            bare = f"from {lead.before:.12g} to {lead.after:.12g}{rate}"
            opening, found, closing = verdict.reason.partition(bare)
            if found:
                return Summary(opening, change(lead), closing)
    return Summary(verdict.reason)


def factor(evidence: Evidence) -> str:
    """A multiple or a percentage; empty where a ratio would mean nothing."""
    before, after = evidence.before, evidence.after
    if before is None or after is None or before <= 0 or after < 0:
        return ""
    ratio = after / before
    if not 0.005 < abs(ratio - 1) < 1e6:
        return ""
    if ratio < 2:
        return f"{ratio - 1:+.0%}"
    return f"{ratio:,.{int(ratio < 10)}f}\N{MULTIPLICATION SIGN}"


def duration(verdict: Verdict) -> str:
    """Of a resolved incident; empty otherwise."""
    began = verdict.alerted if verdict.onset is None else verdict.onset
    return "" if verdict.resolved is None or began is None else span(verdict.resolved - began)
