"""Puts suspects into the figures and words of a verdict."""

import math
from collections.abc import Sequence

import numpy as np

from rootward.diagnose.ranking.facts import IncidentFacts
from rootward.diagnose.ranking.suspects import Suspect, odd_pod
from rootward.diagnose.screen import CLEAR_SIZE, MIN_NORMAL_ROWS
from rootward.model.verdict import Evidence, RankedService, Skipped

MOST_SERVICES = 20
FAINT, FAINT_PLACES = 1.0, 5
"""A suspect with weaker signs than this is shown only in the first few places."""
MOST_SERIES = 4
MOST_EXAMPLES = 3
LONGEST_NAME = 80
"""In a sentence. The ranking has the whole name."""


def ranked_services(facts: IncidentFacts, suspects: Sequence[Suspect]) -> tuple[RankedService, ...]:
    """The best suspects, leaving out those with nothing but noise to show."""
    changed = facts.screened.shifted | facts.screened.stopped | ~facts.screened.judged
    shown = [
        suspect
        for place, suspect in enumerate(suspects)
        if suspect.proven
        or suspect.unlinked
        or (changed[suspect.series].any() and (place < FAINT_PLACES or _is_loud(facts, suspect)))
    ]
    some_proven = any(suspect.proven for suspect in shown)
    return tuple(
        RankedService(
            service=suspect.service,
            role=suspect.role,
            score=round(_score(suspect, some_proven), 3),
            share=None if suspect.share is None else round(suspect.share, 3),
            evidence=tuple(evidence_of(facts, i) for i in _telling_series(facts, suspect)),
            pod=_odd_pod(facts, suspect),
            path=suspect.path,
        )
        for suspect in shown[:MOST_SERVICES]
    )


def evidence_of(facts: IncidentFacts, position: int) -> Evidence:
    series, seen = facts.series[position], facts.screened.departures
    after = math.nan if facts.screened.stopped[position] else seen.after[position]
    figures = _rounded(seen.before[position], after)
    return Evidence(
        series=series.metric, name=series.name, pod=series.pod, before=figures[0], after=figures[1]
    )


def skipped_series(facts: IncidentFacts) -> tuple[Skipped, ...]:
    seen = facts.screened.departures
    young = seen.normal_rows < MIN_NORMAL_ROWS
    absent = (seen.incident_rows == 0) & ~facts.screened.stopped
    reasons = {"no values in the incident": absent, "too little history": young & ~absent}
    skipped = []
    for reason, left_out in reasons.items():
        if names := sorted(facts.series[i].name for i in np.flatnonzero(left_out).tolist()):
            examples = tuple(names[:MOST_EXAMPLES])
            skipped.append(Skipped(reason=reason, count=len(names), examples=examples))
    return tuple(skipped)


def describe(facts: IncidentFacts, suspect: Suspect) -> str:
    """A clause on the suspect's strongest series."""
    lead = int(suspect.series[0])
    if facts.silent[lead] and facts.screened.stopped[lead]:
        return "all of its series stopped"
    evidence, pod = evidence_of(facts, lead), _odd_pod(facts, suspect)
    subject = shortened(evidence.series) + (f" on {shortened(pod)}" if pod else "")
    if facts.series[lead].service != suspect.service:
        subject += f", as {shortened(facts.series[lead].service)} sees it,"
    before, after = evidence.before, evidence.after
    if before is None or after is None:
        return f"{subject} {'appeared' if before is None else 'stopped'}"
    if suspect.proven and facts.screened.departures.outlying[lead] < 0.5:
        return f"{subject} no longer behaves as it did, and that reaches the outcome"
    verb = "rose" if after > before else "fell"
    unit = " a second" if facts.series[lead].per_second else ""
    return f"{subject} {verb} from {before:.12g} to {after:.12g}{unit}"


def listed(services: Sequence[str]) -> str:
    names = [shortened(service) for service in services[:MOST_EXAMPLES]]
    if len(services) > len(names):
        names.append(f"{len(services) - len(names)} more")
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else names[0]


def shortened(name: str) -> str:
    return name if len(name) <= LONGEST_NAME else name[: LONGEST_NAME - 1] + "…"


def _is_loud(facts: IncidentFacts, suspect: Suspect) -> bool:
    """On-call sees a bystander's graphs red too, and wants to hear that they don't matter."""
    red = facts.screened.departures.size[suspect.series].max() >= CLEAR_SIZE
    return suspect.signs >= FAINT or bool(suspect.off_path and red)


def _score(suspect: Suspect, some_proven: bool) -> float:
    """Proven causes take the upper half of the scale, so that scores follow the order."""
    if suspect.proven:
        return 0.5 + (suspect.share or 0) / 2
    return (1 - math.exp(-suspect.weight / 3)) / (2 if some_proven else 1)


def _telling_series(facts: IncidentFacts, suspect: Suspect) -> list[int]:
    """The strongest series of each kind, then the strongest of other metrics; no faint ones."""
    lead, *rest = suspect.series.tolist()
    clear = [i for i in rest if facts.strength[i] >= max(facts.strength[lead] / 5, 0.3)]
    by_metric: dict[str, int] = {}
    by_kind: dict[int, int] = {}
    for i in [lead, *clear]:
        by_metric.setdefault(facts.series[i].metric, i)
        by_kind.setdefault(facts.kinds.signal[i], i)
    return list(dict.fromkeys([*by_kind.values(), *by_metric.values()]))[:MOST_SERIES]


def _odd_pod(facts: IncidentFacts, suspect: Suspect) -> str | None:
    lead = int(suspect.series[0])
    if facts.series[lead].service != suspect.service:
        return None
    return odd_pod(facts.series, facts.strength, lead, facts.members[suspect.service])


def _rounded(before: float, after: float) -> list[float | None]:
    """To three digits, or as many more as show the difference."""
    digits, difference = 3, abs(after - before)
    if difference > 0:
        digits = min(max(3, 2 + int(math.log10(max(abs(before), abs(after)) / difference))), 12)
    return [
        None if math.isnan(value) else float(f"{value:.{digits}g}") for value in (before, after)
    ]
