"""Orders the services, from their series, the traffic, the call graph and the structure."""

from collections.abc import Container, Sequence
from dataclasses import dataclass

import numpy as np

from rootward.baseline.moments import StoredMoments
from rootward.crrc import Explanation, explain, printed_crrc
from rootward.diagnose.ranking import fusion
from rootward.diagnose.ranking.callgraph import CallGraph
from rootward.diagnose.ranking.facts import Inquiry
from rootward.diagnose.ranking.nesting import encloses, nested_calls
from rootward.diagnose.ranking.suspects import Suspect, gather
from rootward.diagnose.ranking.traffic import FULL_LINK, NO_LINK, surge
from rootward.diagnose.screen import CLEAR_SIZE
from rootward.model.arrays import Floats, Ints
from rootward.model.methods import AncestorStep, Method
from rootward.topology.kinds import Signal

OFF_PATH = 0.25
"""The weight left to a service that shares none of the outcome's traffic."""
SWAMPED = 0.5
"""The weight left to a service whose own requests surged."""
CALLER = 0.25
"""The weight left to the symptoms of a service that waits for the outcome's own."""
ROLLOUT = 1.25
"""The weight of a new version's symptoms. A deploy is common, so it only settles a close call."""
MOST_SUSPECTS = 200
RIVALS = 6
"""The calls among this many leading suspects are guessed if none are given."""


@dataclass(frozen=True)
class Options:
    graph: Sequence[tuple[str, str]]
    method: Method
    ancestors: AncestorStep | None
    moments: StoredMoments | None
    rolled_out: Container[str]
    """The services that got a new version near the onset."""


def rank(inquiry: Inquiry, options: Options) -> list[Suspect]:
    """The services that changed, best first."""
    structure = _structure(inquiry, options)
    if options.method in ("auto", "shift"):
        # Silence, and trouble on one pod alone, are a service's own doing, whatever is measured.
        signal = np.where(inquiry.silent | inquiry.lone, Signal.RESOURCE, inquiry.kinds.signal)
        suspects = _gather(inquiry, fusion.reweigh(inquiry.strength, structure), signal)
        _weigh_traffic(inquiry, suspects)
        CallGraph(options.graph or _likely_calls(inquiry, suspects)).apply(suspects, inquiry.front)
        _excuse_callers(inquiry, suspects)
        for suspect in suspects:
            if suspect.service in options.rolled_out and suspect.role != "symptom":
                suspect.outer *= ROLLOUT
    else:
        strength = np.zeros(len(inquiry.series))
        strength[structure.series] = np.log1p(structure.change) * structure.changed
        strength = fusion.reweigh(strength * ~inquiry.copies, structure)
        suspects = _gather(inquiry, strength, np.full(len(strength), Signal.OTHER))
    fusion.assign_roles(suspects, structure, inquiry.series)
    return sorted(suspects, key=_precedence)


def _structure(inquiry: Inquiry, options: Options) -> Explanation:
    unknown = Explanation.unknown(np.array([inquiry.outcome]))
    if options.method == "shift":
        return unknown
    seen, split = inquiry.screened.departures, inquiry.split
    step = options.ancestors or ("regression" if options.method == "crrc-paper" else "pairwise")
    # The p50 predicts the p99 better than any cause does, and would hide them all.
    usable = inquiry.screened.judged & ~inquiry.copies & ~inquiry.kin
    candidates = fusion.choose_candidates(inquiry.strength, seen.correlation, usable)
    question = split.window, candidates, inquiry.outcome, split.baseline, split.incident
    if options.method == "crrc-paper":
        return printed_crrc(*question, ancestors=step)
    if options.method == "crrc":
        return explain(*question, ancestors=step, moments=options.moments)
    queueing = np.isin(inquiry.kinds.signal, (Signal.LATENCY, Signal.ERRORS, Signal.WAITING))
    saturated = queueing & (seen.plain_size > CLEAR_SIZE)
    least = fusion.trust_needed(saturated[[inquiry.strength.argmax()]])
    structure = explain(*question, ancestors=step, moments=options.moments, least_trust=least)
    least = max(least, fusion.trust_needed(saturated[structure.series[structure.causes]]))
    return structure if structure.trust >= least else unknown


def _gather(inquiry: Inquiry, strength: Floats, signal: Ints) -> list[Suspect]:
    peaks = {service: strength[own].max(initial=0) for service, own in inquiry.members.items()}
    services = sorted(filter(peaks.get, peaks), key=lambda service: (-peaks[service], service))
    return [
        gather(service, inquiry.members[service], strength, signal)
        for service in services[:MOST_SUSPECTS]
    ]


def _weigh_traffic(inquiry: Inquiry, suspects: Sequence[Suspect]) -> None:
    for suspect in suspects:
        link = inquiry.links.get(suspect.service, 1)
        swamped = surge(inquiry.screened, inquiry.kinds, inquiry.members[suspect.service])
        on_path = float(np.interp(link, (NO_LINK, FULL_LINK), (OFF_PATH, 1)))
        suspect.discount = on_path * (1 - (1 - SWAMPED) * swamped)
        suspect.off_path = link < 0.5
        if swamped > 0.5:
            suspect.role = "symptom"


def _excuse_callers(inquiry: Inquiry, suspects: Sequence[Suspect]) -> None:
    """An SLO on an inner service makes its callers slow as well."""
    if inquiry.kinds.signal[inquiry.outcome] != Signal.LATENCY:
        return
    seen, fronts = inquiry.screened.departures, inquiry.latencies_of(inquiry.front)
    for suspect in sorted(suspects, key=_precedence)[:RIVALS]:
        own = inquiry.latencies_of(suspect.service)
        if not suspect.path and encloses(inquiry.split, seen, own, fronts):
            if suspect.outer > suspect.inner:
                suspect.role, suspect.caller = "symptom", True
            suspect.outer *= CALLER


def _likely_calls(inquiry: Inquiry, suspects: Sequence[Suspect]) -> list[tuple[str, str]]:
    rivals = [suspect.service for suspect in sorted(suspects, key=_precedence)[:RIVALS]]
    latencies = {service: inquiry.latencies_of(service) for service in [inquiry.front, *rivals]}
    named = {
        (inquiry.series[i].service, callee)
        for callee, members in inquiry.members.items()
        for i in members.tolist()
        if inquiry.series[i].service != callee and inquiry.series[i].labels
    }
    return sorted(named) + nested_calls(inquiry.split, latencies, inquiry.front)


def _precedence(suspect: Suspect) -> tuple[bool, float, float, float, str]:
    """Rounded, so that a series' units can't reorder equals. Names settle only exact ties."""
    share, weight, breadth = (
        -round(figure or 0, 6) for figure in (suspect.share, suspect.weight, suspect.breadth)
    )
    return not suspect.proven, share, weight, breadth, suspect.service
