"""A verdict for a terminal."""

from collections.abc import Iterator

from rootward.model.verdict import Evidence, RankedService, Rollout, Verdict
from rootward.publish.text.cause import (
    confidence,
    member_pod,
    own_onset,
    slice_of,
    subject,
    what_happened,
)
from rootward.publish.text.units import change, moment, span

_SERVICES_IN_FULL, _SERIES_EACH, _NAMES_IN_A_LINE = 3, 3, 8


def as_text(verdict: Verdict) -> str:
    return "\n".join(printable(line) for line in _lines(verdict))


def printable(text: str) -> str:
    """Names come from the data, and must not move the cursor or forge a line."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def headline(verdict: Verdict) -> str:
    if verdict.status == "found":
        return f"look at {named(verdict.ranking[0])}"
    return "can't tell the cause" if verdict.status == "inconclusive" else "too little data to rank"


def named(entry: RankedService) -> str:
    return f"{subject(entry)} (pod {entry.pod})" if entry.pod else subject(entry)


def accounted_for(verdict: Verdict) -> str | None:
    """Where the series explain little, the reason says so already."""
    if verdict.explained is None or verdict.explained < 0.25:
        return None
    return f"Other series account for about {round(verdict.explained, 1):.0%} of the change."


def rolled_out(rollout: Rollout) -> str:
    return f"new {rollout.label} {rollout.after} (was {rollout.before}) at {moment(rollout.time)}"


def _lines(verdict: Verdict) -> Iterator[str]:
    if verdict.resolved is not None:
        lasted = span(verdict.resolved - (verdict.onset or verdict.alerted or verdict.resolved))
        yield f"{verdict.title}: resolved at {moment(verdict.resolved)}, after {lasted}"
        return
    revised = f" (revision {verdict.revision})" if verdict.revision > 1 else ""
    yield f"{verdict.title}: {headline(verdict)}{revised}"
    yield f"  {verdict.reason}"
    if sure := confidence(verdict):
        yield f"  Confidence: {sure}"
    if verdict.outcome:
        since = f", since {moment(verdict.onset)}" if verdict.onset else ""
        yield f"  Outcome: {_evidence(verdict.outcome)}{since}"
    leading = [
        entry
        for place, entry in enumerate(verdict.ranking)
        if place == 0
        or entry.rollout
        or (place < _SERVICES_IN_FULL and (verdict.status != "found" or entry.role == "cause"))
    ]
    for rank, entry in enumerate(verdict.ranking, 1):
        if entry in leading:
            yield from _entry(rank, entry, verdict)
    yield from _the_rest([entry for entry in verdict.ranking if entry not in leading])
    if accounted := accounted_for(verdict):
        yield f"  {accounted}"
    for skipped in verdict.skipped:
        yield f"  Skipped {skipped.count} series: {skipped.reason}"


def _entry(rank: int, entry: RankedService, verdict: Verdict) -> Iterator[str]:
    share = "" if entry.share is None else f", explains {entry.share:.0%} of the change"
    yield f"  {rank}. {named(entry)}: {entry.role}, score {entry.score:.2f}{share}"
    if happened := what_happened(entry, verdict):
        yield f"       finding: {happened}"
    if entry.slice:
        yield f"       confined to: {slice_of(entry)}"
    for evidence in entry.evidence[:_SERIES_EACH]:
        began = f", {onset}" if (onset := own_onset(evidence, verdict)) else ""
        yield f"       {_evidence(evidence, member_pod(evidence, entry))}{began}"
    if entry.rollout:
        yield f"       {rolled_out(entry.rollout)}"
    if len(entry.path) > 1:
        yield f"       path: {' -> '.join(entry.path)}"


def _the_rest(entries: list[RankedService]) -> Iterator[str]:
    titles = {
        "cause": "Further causes",
        "suspect": "Also changed",
        "symptom": "Only symptoms",
        "bystander": "Changed, but unrelated",
    }
    for role, title in titles.items():
        if names := [subject(entry) for entry in entries if entry.role == role]:
            more = len(names) - _NAMES_IN_A_LINE
            listed = ", ".join(names[:_NAMES_IN_A_LINE]) + (f" and {more} more" if more > 0 else "")
            yield f"  {title}: {listed}"


def _evidence(evidence: Evidence, pod: str | None = None) -> str:
    where = f" on {pod}" if pod else ""
    return f"{evidence.series}{where}  {' -> '.join(change(evidence))}"
