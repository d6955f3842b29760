"""A verdict for a terminal."""

import unicodedata
from collections.abc import Iterator

from rootward.model.units import change, moment, quantity
from rootward.model.verdict import Evidence, RankedService, Verdict
from rootward.publish.text.cause import (
    confidence,
    metric_name,
    own_onset,
    rolled_out,
    share_of,
    slice_of,
    subject,
    title,
    whose,
)
from rootward.publish.text.course import ending
from rootward.publish.text.findings import account_of, next_step, what_happened
from rootward.publish.text.objective import burn

_SERVICES_IN_FULL, _SERIES_EACH, _NAMES_IN_A_LINE = 3, 3, 8
_JOINERS_AND_MARKS = "\u200c\u200d\u200e\u200f\u061c"
"""Persian, Hebrew, Indic scripts and emoji are spelt with these."""


def as_text(verdict: Verdict) -> str:
    return "\n".join(printable(line) for line in _lines(verdict))


def printable(text: str) -> str:
    """Names come from the data, and must not move the cursor or forge a line."""
    if text.isprintable():
        return text
    return "".join(c if _is_writing(c) else c.encode("unicode_escape").decode() for c in text)


def _is_writing(character: str) -> bool:
    is_space = unicodedata.category(character) == "Zs"
    return character.isprintable() or is_space or character in _JOINERS_AND_MARKS


def headline(verdict: Verdict) -> str:
    if verdict.status == "found":
        return f"look at {named(verdict.ranking[0])}"
    return "can't tell the cause" if verdict.status == "inconclusive" else "too little data to rank"


def named(entry: RankedService) -> str:
    return f"{subject(entry)} (pod {entry.pod})" if entry.pod else subject(entry)


def accounted_for(verdict: Verdict) -> str | None:
    """Under a named cause it would add nothing, and if they explain little the reason says so."""
    if verdict.status == "found" or verdict.explained is None or verdict.explained < 0.25:
        return None
    part = f"about {round(verdict.explained, 1):.0%}" if verdict.explained < 0.95 else "nearly all"
    return f"Taken together, the monitored series explain {part} of the change."


def elsewhere(evidence: Evidence) -> str | None:
    """The worst of its siblings, as in `elsewhere at worst 2 ms`."""
    values = [one.after for one in evidence.siblings if one.after is not None]
    if not values:
        return None
    has_risen = (evidence.after or 0) >= (evidence.before or 0)
    return f"elsewhere at worst {quantity(max(values) if has_risen else min(values), evidence)}"


def _lines(verdict: Verdict) -> Iterator[str]:
    if verdict.resolved is not None:
        yield f"{verdict.title}: resolved {ending([verdict])}"
        return
    revised = f" (revision {verdict.revision})" if verdict.revision > 1 else ""
    yield f"{verdict.title}: {headline(verdict)}{revised}"
    yield f"  {account_of(verdict)}"
    if step := next_step(verdict):
        yield f"  Next: {step}"
    if sure := confidence(verdict):
        yield f"  Confidence: {sure}"
    if verdict.outcome:
        since = f", since {moment(verdict.onset)}" if verdict.onset else ""
        burning = f"; {text}" if (text := burn(verdict)) else ""
        yield f"  Outcome: {_evidence(verdict.outcome)}{since}{burning}"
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
    share = f", explains {text}" if (text := share_of(entry)) else ""
    yield f"  {rank}. {named(entry)}: {entry.role}, score {entry.score:.2f}{share}"
    if happened := what_happened(entry, verdict):
        yield f"       {happened}"
    if entry.slice:
        yield f"       confined to: {slice_of(entry)}"
    for evidence in entry.evidence[:_SERIES_EACH]:
        notes = filter(None, [elsewhere(evidence), own_onset(evidence, verdict)])
        line = ", ".join([_evidence(evidence, whose(evidence, entry)), *notes])
        yield f"       {line}" + (f"  [{name}]" if (name := metric_name(evidence)) else "")
    if entry.rollout:
        yield f"       {rolled_out(entry.rollout)}"
    if len(entry.path) > 1:
        yield f"       path: {' -> '.join(entry.path)}"


def _the_rest(entries: list[RankedService]) -> Iterator[str]:
    headings = {
        "cause": "Further causes",
        "suspect": "Also changed",
        "symptom": "Only symptoms",
        "bystander": "Changed, but unrelated",
    }
    for role, heading in headings.items():
        if names := [subject(entry) for entry in entries if entry.role == role]:
            more = len(names) - _NAMES_IN_A_LINE
            listed = ", ".join(names[:_NAMES_IN_A_LINE]) + (f" and {more} more" if more > 0 else "")
            yield f"  {heading}: {listed}"


def _evidence(evidence: Evidence, place: str | None = None) -> str:
    where = f" on {place}" if place else ""
    return f"{title(evidence)}{where}  {' -> '.join(change(evidence))}"
