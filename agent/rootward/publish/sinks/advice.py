"""What a verdict tells on-call to do, as keys to compare.

The keys are saved with each sink's state, so a new spelling would repeat a message.
"""

from rootward.model.verdict import AT_OR_BEHIND, RankedService, Verdict

_SUSPECTS = 3


def advice_of(verdict: Verdict) -> tuple[str, ...]:
    """The cause, then whatever else would change what on-call does."""
    if verdict.status != "found":
        return ()
    first, *rest = verdict.ranking
    further = (f"cause {_key(entry)}" for entry in rest if entry.role == "cause")
    return _key(first), *details_of(first), *further


def details_of(entry: RankedService) -> list[str]:
    adds_nothing = entry.finding == AT_OR_BEHIND or (entry.finding == "rollout" and entry.rollout)
    return [
        *([f"pod {entry.pod}"] if entry.pod else []),
        *([f"rollout {entry.rollout.after}"] if entry.rollout else []),
        *([] if adds_nothing else [f"finding {entry.finding}"]),
        *(f"slice {label}={value}" for label, value in (entry.slice or {}).items()),
    ]


def cause_of(verdict: Verdict) -> str | None:
    return _key(verdict.ranking[0]) if verdict.status == "found" else None


def suspects_of(verdict: Verdict) -> list[str]:
    return [_key(e) for e in verdict.ranking[:_SUSPECTS] if e.role in ("cause", "suspect")]


def _key(entry: RankedService) -> str:
    return entry.service if entry.kind == "service" else f"{entry.kind} {entry.service}"
