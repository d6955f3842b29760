"""The phrases about a ranked entry that the terminal, the notifications and the pages share."""

import re

from rootward.model.naming import written
from rootward.model.verdict import AT_OR_BEHIND, FINDINGS, Evidence, RankedService, Verdict
from rootward.publish.text.units import span

_BEFORE_NAME = {"service": "", "traffic": "traffic into "}
_MOST_SURE = 0.99
"""Rounding must not turn a probability into a certainty."""


def subject(entry: RankedService) -> str:
    """Its name, with its kind unless it is a service: `db`, `node n1`, `traffic into web`."""
    return _BEFORE_NAME.get(entry.kind, f"{entry.kind} ") + entry.service


def what_happened(entry: RankedService, verdict: Verdict) -> str | None:
    """The finding in words. They hold no markup, even for one that this release doesn't know."""
    if entry.finding == AT_OR_BEHIND:
        # As the default it is also on symptoms, and on verdicts stored before there were findings.
        blamed = verdict.status == "found" and (
            entry.role == "cause" or entry == verdict.ranking[0]
        )
        if not blamed or verdict.confidence is None:
            return None
    return FINDINGS.get(entry.finding) or " ".join(re.findall(r"[^\W_]+", entry.finding[:80]))


def slice_of(entry: RankedService) -> str:
    """As a selector, such as `{tenant="acme"}`, or empty. It is the user's text."""
    return written(entry.slice or {})


def confidence(verdict: Verdict) -> str | None:
    if verdict.confidence is None:
        return None
    percent = f"{min(verdict.confidence, _MOST_SURE):.0%}"
    return percent if verdict.status == "found" else f"{percent} in the best lead"


def member_pod(evidence: Evidence, entry: RankedService) -> str | None:
    """The pod behind a series, where the entry's name doesn't say whose series it is."""
    return None if entry.kind == "service" else evidence.pod


def own_onset(evidence: Evidence, verdict: Verdict) -> str | None:
    """When a series began to change, unless that was with the outcome."""
    if evidence.onset is None or verdict.onset is None or evidence.onset == verdict.onset:
        return None
    side = "before" if evidence.onset < verdict.onset else "after"
    return f"began {span(abs(evidence.onset - verdict.onset))} {side} the outcome"
