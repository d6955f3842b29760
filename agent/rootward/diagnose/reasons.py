"""The one sentence that says why a verdict is as it is."""

from collections.abc import Sequence

from rootward.diagnose.candidates.services import clearly_changed
from rootward.diagnose.evidence import MOST_EXAMPLES
from rootward.diagnose.incident import Incident
from rootward.model.brevity import shortened
from rootward.model.verdict import Need, RankedService
from rootward.topology.placement import reporter_of

RIVAL = 0.4
"""The part of the first entry's score from which another is worth naming beside it."""

_SUBJECTS = {"node": "Node {}", "zone": "Zone {}", "traffic": "Traffic into {}"}


def why_found(incident: Incident, ranking: Sequence[RankedService]) -> str:
    first, *others = ranking
    reason = f"{_subject(first)} is the likely cause: {_change(incident, first)}"
    if further := [one.service for one in others if one.role == "cause"]:
        reason += f"; {listed(further)} also played a part"
    return reason + "."


def why_inconclusive(
    incident: Incident, ranking: Sequence[RankedService], few_rows: bool, knows_calls: bool
) -> tuple[str, Need]:
    """Also what would settle it."""
    outcome = incident.series[incident.outcome]
    if not incident.screened.outcome_changed:
        name = shortened(outcome.name.removeprefix("slo:"))
        reason = f"{name} is not clearly different from normal, so no change can be tied to it."
        return reason, "clearer_change"
    if not ranking:
        reason = "The outcome changed, but no other series did; the cause may not be measured."
        return reason, "more_metrics"
    first, name = ranking[0], _subject(ranking[0])
    rivals = [one.service for one in ranking if one.score >= RIVAL * first.score]
    if not clearly_changed(incident).any():
        return "The outcome changed, but nothing else clearly changed with it.", "more_metrics"
    need: Need = "history" if few_rows else "more_metrics" if knows_calls else "call_graph"
    if len(rivals := [*dict.fromkeys(rivals)]) > 1:
        tie = "changed about equally, and the metrics can't tell which is first"
        return f"{listed(rivals)} {tie}.", need
    if first.service == outcome.service and first.kind == "service":
        return f"The change shows mainly in {name} itself, with no sign of why.", "more_metrics"
    lack = "there is too little history" if few_rows else "the evidence is too weak"
    return f"{name} is the likeliest cause, but {lack} to be sure.", need


def listed(services: Sequence[str]) -> str:
    names = [shortened(service) for service in services[:MOST_EXAMPLES]]
    if len(services) > len(names):
        names.append(f"{len(services) - len(names)} more")
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else names[0]


def _subject(entry: RankedService) -> str:
    return _SUBJECTS.get(entry.kind, "{}").format(shortened(entry.service))


def _change(incident: Incident, entry: RankedService) -> str:
    if not entry.evidence:
        return "its callers wait for it"
    evidence = entry.evidence[0]
    at = next(at for at, one in enumerate(incident.series) if one.name == evidence.name)
    if incident.silent[at] and evidence.after is None:
        return "all of its series stopped"
    subject = shortened(evidence.series) + (f" on {shortened(entry.pod)}" if entry.pod else "")
    reporter = reporter_of(incident.series[at])
    if reporter != entry.service:
        is_callers_view = incident.services[incident.owner[at]] == entry.service
        subject += (
            f", as {shortened(reporter)} sees it,"
            if is_callers_view
            else f" of {shortened(reporter)}"
        )
    before, after = evidence.before, evidence.after
    if before is None or after is None:
        return f"{subject} {'appeared' if before is None else 'stopped'}"
    if entry.share is not None and incident.seen.outlying[at] < 0.5:
        return f"{subject} no longer behaves as it did, and that reaches the outcome"
    verb, unit = "rose" if after > before else "fell", " a second" * evidence.per_second
    return f"{subject} {verb} from {before:.12g} to {after:.12g}{unit}"
