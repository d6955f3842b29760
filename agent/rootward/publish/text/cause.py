"""The phrases about a ranked entry that the terminal, the notifications and the pages share."""

from rootward.model.naming import written
from rootward.model.units import moment, percent, span
from rootward.model.verdict import Evidence, RankedService, Rollout, Verdict

_BEFORE_NAME = {"service": "", "traffic": "traffic into "}
_MOST_SURE = 0.99
"""Rounding must not turn a probability into a certainty."""
_VERY_SURE = 0.95
_ONE_SCRAPE = 30
"""Seconds by which two series can differ only because they are sampled at other moments."""


def subject(entry: RankedService) -> str:
    """Its name, with its kind where that adds to it: `db`, `node n1`, `traffic into web`."""
    if entry.service.startswith(f"{entry.kind}-") and entry.kind != "traffic":
        return entry.service
    return _BEFORE_NAME.get(entry.kind, f"{entry.kind} ") + entry.service


def slice_of(entry: RankedService) -> str:
    """As a selector, such as `{tenant="acme"}`, or empty. It is the user's text."""
    return written(entry.slice or {})


def confidence(verdict: Verdict) -> str | None:
    if verdict.confidence is None:
        return None
    chance = f"{min(verdict.confidence, _MOST_SURE):.0%}"
    if verdict.status != "found":
        return f"too low to name a cause ({chance} in the best lead)"
    return f"{'very high' if verdict.confidence >= _VERY_SURE else 'high'} ({chance})"


def share_of(entry: RankedService) -> str | None:
    return None if entry.share is None else f"{percent(entry.share, 2)} of the change"


def versions(rollout: Rollout) -> tuple[str, str]:
    """Old and new, without the repository that both images are in."""
    (old_path, _, old), (new_path, _, new) = (
        version.rpartition("/") for version in (rollout.before, rollout.after)
    )
    return (old, new) if old_path == new_path else (rollout.before, rollout.after)


def rolled_out(rollout: Rollout) -> str:
    old, new = versions(rollout)
    return f"new {rollout.label} {new} (was {old}) at {moment(rollout.time)}"


def title(evidence: Evidence) -> str:
    return evidence.title or evidence.series


def metric_name(evidence: Evidence) -> str | None:
    """What to search a dashboard for, unless the title says it."""
    name = evidence.series.partition("{")[0]
    return None if name in title(evidence) else name


def whose(evidence: Evidence, entry: RankedService) -> str | None:
    """The pod, node or service behind a series, where the entry's name doesn't say it."""
    is_own = evidence.service in (None, entry.service)
    if is_own and entry.kind == "service":
        return None
    return evidence.pod or (None if is_own else evidence.service)


def outcome_onset(verdict: Verdict) -> float | None:
    """A start that was given can be before the outcome moved."""
    own = verdict.outcome and verdict.outcome.onset
    is_given = verdict.alerted is None and verdict.onset is not None
    return max(verdict.onset or 0, own) if is_given and own else verdict.onset


def own_onset(evidence: Evidence, verdict: Verdict) -> str | None:
    """When a series began to change, unless that was with the outcome."""
    onset = outcome_onset(verdict)
    if evidence.onset is None or onset is None or evidence is verdict.outcome:
        return None
    lead = onset - evidence.onset
    side = "before" if lead > 0 else "after"
    return f"began {span(abs(lead))} {side} the outcome" if abs(lead) > _ONE_SCRAPE else None
