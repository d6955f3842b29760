"""How long an incident lasted. An alert can outlast its outage many times over."""

from collections.abc import Sequence

from rootward.model.units import moment, span
from rootward.model.verdict import Verdict


def is_over(verdict: Verdict) -> bool:
    return verdict.state == "resolved" or verdict.recovered is not None


def outage_length(verdict: Verdict) -> str | None:
    if verdict.onset is None or verdict.recovered is None:
        return None
    return span(verdict.recovered - verdict.onset)


def alert_length(verdict: Verdict) -> str | None:
    if verdict.alerted is None or verdict.resolved is None:
        return None
    return span(verdict.resolved - verdict.alerted)


def ending(members: Sequence[Verdict]) -> str:
    """Of resolved incidents that belong together, as it follows "resolved" or "ended"."""
    end = max(verdict.resolved or 0 for verdict in members)
    alerted = min(verdict.alerted or verdict.onset or end for verdict in members)
    lengths = f"an alert of {span(end - alerted)}"
    if all(map(outage_length, members)):
        began = min(verdict.onset or 0 for verdict in members)
        recovered = max(verdict.recovered or 0 for verdict in members)
        lengths = f"an outage of {span(recovered - began)} and {lengths}"
    return f"at {moment(end)}, after {lengths}"
