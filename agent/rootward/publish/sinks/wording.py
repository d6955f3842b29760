"""What a notification says, before any service's markup."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from rootward.model.brevity import shortened
from rootward.model.units import change, moment
from rootward.model.verdict import Evidence, RankedService, Verdict
from rootward.publish.text.cause import (
    confidence,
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
from rootward.publish.text.verdict import accounted_for, elsewhere, named, printable

_SERVICES, _SERIES_EACH, _NAMES_IN_A_LINE = 3, 3, 8
_NAME_LENGTH, _TITLE_NAME_LENGTH, _SENTENCE_LENGTH, _LINK_LENGTH = 120, 60, 500, 2000

Link = Callable[[Verdict], str | None]
Tone = Literal["found", "unsure", "resolved", "test"]


class Name(str):
    """Text from the data or the config. Only these may hold markup."""


class Strong(str):
    """Our own words, stressed."""


Line = Sequence[str]


@dataclass(frozen=True)
class Message:
    tone: Tone
    title: str
    reason: str
    """Like the title, it has names in it."""
    lines: Sequence[Line] = ()
    link: str | None = None

    def plain_lines(self) -> list[str]:
        return [self.reason, *("".join(line) for line in self.lines)]


TEST = Message(
    "test",
    "Test message from Rootward",
    "Nothing is wrong. Someone ran rootward check --notify to see that verdicts arrive here.",
)


def findings(members: Sequence[Verdict], link: Link, update: bool = False) -> Message:
    """One message for incidents that belong together. The first speaks for them."""
    lead, ended = members[0], all(verdict.state == "resolved" for verdict in members)
    tone: Tone = "resolved" if ended else "found" if lead.status == "found" else "unsure"
    heading = _resolved_title(members) if ended else _title(members, update)
    step = [[Strong("Next: "), text]] if (text := next_step(lead)) else []
    accounted = [[text]] if (text := accounted_for(lead)) else []
    sure = [[Strong("Confidence: "), text]] if (text := confidence(lead)) else []
    lines = [*step, *sure, *_entries(lead), *accounted, *_others(lead), *_slos(members)]
    if ended:
        lines.insert(0, [_ending(members)])
    opening = _clipped(account_of(lead), _SENTENCE_LENGTH)
    return Message(tone, heading, opening, lines, _url(lead, link))


def resolution(members: Sequence[Verdict], link: Link) -> Message:
    """A short closing message, for those who have had the findings."""
    lead = members[0]
    lines: list[Line] = [*_by_label(members)]
    if lead.status != "found":
        lines.append(["No cause was found."])
    return Message("resolved", _resolved_title(members), _ending(members), lines, _url(lead, link))


def inert(text: str) -> str:
    """For text that another program pastes, unescaped, into markup unknown to us."""
    lookalikes = {"<": "\u2039", ">": "\u203a", "`": "'", "@": "\uff20", "](": "] ("}
    for markup, lookalike in lookalikes.items():
        text = text.replace(markup, lookalike)
    return text


def _title(members: Sequence[Verdict], update: bool) -> str:
    lead, firing = members[0], [verdict for verdict in members if verdict.state == "firing"]
    if lead.status == "found":
        answer = f"Look at {_clipped(named(lead.ranking[0]), _TITLE_NAME_LENGTH)}"
    elif lead.status == "inconclusive":
        answer = "Can't tell the cause"
    else:
        answer = "Too little data to name a cause"
    verb = "is" if len(firing) == 1 else "are"
    return f"{'Update. ' if update else ''}{answer}: {_slo_names(firing)} {verb} firing"


def _resolved_title(members: Sequence[Verdict]) -> str:
    outcome = "Closed, not known to have recovered" if any(map(_lapsed, members)) else "Resolved"
    lead, heading = members[0], f"{outcome}: {_slo_names(members)}"
    if lead.status != "found":
        return heading
    return f"{heading}, traced to {_clipped(subject(lead.ranking[0]), _TITLE_NAME_LENGTH)}"


def _slo_names(verdicts: Sequence[Verdict]) -> str:
    first = verdicts[0]
    several = f"{len(verdicts)} SLOs" + (f" in {first.scope}" if first.scope else "")
    return _clipped(first.title if len(verdicts) == 1 else several, _TITLE_NAME_LENGTH)


def _ending(members: Sequence[Verdict]) -> str:
    verb = "Closed" if any(map(_lapsed, members)) else "Ended"
    return f"{verb} {ending(members)}."


def _lapsed(verdict: Verdict) -> bool:
    """It ended with alerts that Alertmanager never resolved."""
    return verdict.state == "resolved" and bool(verdict.alerts)


def _shown(verdict: Verdict) -> list[RankedService]:
    roles = ("cause",) if verdict.status == "found" else ("cause", "suspect")
    return [
        entry
        for place, entry in enumerate(verdict.ranking)
        if entry.role in roles or entry.rollout or place == 0
    ][:_SERVICES]


def _entries(verdict: Verdict) -> Iterator[Line]:
    for place, entry in enumerate(_shown(verdict)):
        if verdict.status != "found":
            label = "Changed, not shown to be the cause: "
        elif place == 0:
            label = "Cause: " if entry.role == "cause" else "Likely cause: "
        else:
            label = "Further cause: " if entry.role == "cause" else "Also changed: "
        yield [Strong(label), _name(subject(entry)), *_pod(entry)]
        if happened := what_happened(entry, verdict):
            yield ["• ", Name(_clipped(happened, 2 * _NAME_LENGTH))]
        if entry.slice:
            yield ["• Confined to: ", _name(slice_of(entry))]
        # Beside a named cause, another entry is here only for its rollout.
        is_aside = verdict.status == "found" and place > 0 and entry.role != "cause"
        for evidence in entry.evidence[: _SERIES_EACH if place == 0 else 0 if is_aside else 1]:
            notes = filter(None, [elsewhere(evidence), own_onset(evidence, verdict)])
            yield ["• ", *_evidence(evidence, whose(evidence, entry)), *(f", {n}" for n in notes)]
        if share := share_of(entry):
            yield [f"• Explains {share}"]
        if entry.rollout:
            yield ["• Rollout: ", Name(_clipped(rolled_out(entry.rollout), 2 * _NAME_LENGTH))]
        if len(entry.path) > 1 and not is_aside:
            yield ["• Path to the SLO: ", *_listed(entry.path, " → ")]


def _pod(entry: RankedService) -> Line:
    return [", pod ", _name(entry.pod)] if entry.pod else []


def _others(verdict: Verdict) -> Iterator[Line]:
    shown = _shown(verdict)
    labels = {
        "cause": "Further causes: ",
        "suspect": "Also changed: ",
        "symptom": "Only symptoms: ",
    }
    for role, label in labels.items():
        if names := [subject(e) for e in verdict.ranking if e.role == role and e not in shown]:
            yield [Strong(label), *_listed(names)]


def _slos(members: Sequence[Verdict]) -> Iterator[Line]:
    lead, *rest = members
    outcome = [", ", *_evidence(lead.outcome)] if lead.outcome else []
    since = [f", since {moment(lead.onset)}"] if lead.onset else []
    burning = [f"; {text}"] if (text := burn(lead)) else []
    yield [Strong("SLO: "), _name(lead.title), *outcome, *since, *burning]
    yield from _by_label(rest)


def _by_label(verdicts: Sequence[Verdict]) -> Iterator[Line]:
    labelled: dict[str, list[str]] = {}
    for verdict in verdicts:
        if _lapsed(verdict):
            label = "Alertmanager never reported the end of: "
        elif verdict.state == "resolved":
            label = "Recovered: "
        elif verdict.status == "found":
            label = "Firing for the same cause: "
        else:
            label = "Also firing, cause not shown: "
        labelled.setdefault(label, []).append(verdict.title)
    for label, titles in labelled.items():
        yield [Strong(label), *_listed(titles)]


def _evidence(evidence: Evidence, place: str | None = None) -> Line:
    where = [" on ", _name(place)] if place else []
    return [
        Name(_clipped(title(evidence), 2 * _NAME_LENGTH)),
        *where,
        f" {' → '.join(change(evidence))}",
    ]


def _listed(names: Sequence[str], between: str = ", ") -> Line:
    parts = [part for name in names[:_NAMES_IN_A_LINE] for part in (between, _name(name))]
    more = len(names) - _NAMES_IN_A_LINE
    return [*parts[1:], *([f" and {more} more"] if more > 0 else [])]


def _name(text: str) -> Name:
    return Name(_clipped(text, _NAME_LENGTH) or '""')


def _clipped(text: str, length: int) -> str:
    return shortened(printable(shortened(text, length)), length)


def _url(verdict: Verdict, link: Link) -> str | None:
    url = link(verdict)
    return url if url and len(url) <= _LINK_LENGTH else None
