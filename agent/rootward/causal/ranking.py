"""Orders the services, from their series, the traffic, the call graph and the structure."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rootward.arrays import Floats, Ints
from rootward.baseline.moments import StoredMoments
from rootward.causal import fusion
from rootward.causal.callgraph import CallGraph
from rootward.causal.inquiry import Inquiry
from rootward.causal.kinds import Signal
from rootward.causal.nesting import nested_calls
from rootward.causal.screen import CLEAR_SIZE
from rootward.causal.structure import TRUSTED, Explanation, explain, printed_crrc
from rootward.causal.suspects import Suspect, gather
from rootward.causal.traffic import shared_traffic, surge
from rootward.methods import AncestorStep, Method

OFF_PATH = 0.25
"""The weight left to a service that shares none of the outcome's traffic."""
LINK_RANGE = (0.25, 0.75)
"""A link below the first counts as none, and one above the second as full."""
SWAMPED = 0.5
"""The weight left to a service whose own requests surged."""
MOST_SUSPECTS = 200
RIVALS = 6
"""The calls among this many leading suspects are guessed if none are given."""


@dataclass(frozen=True)
class Options:
    graph: Sequence[tuple[str, str]]
    method: Method
    ancestors: AncestorStep
    moments: StoredMoments | None


def rank(inquiry: Inquiry, options: Options) -> list[Suspect]:
    """The services that changed, best first."""
    structure = _structure(inquiry, options)
    if options.method in ("auto", "shift"):
        # Silence is a service's own doing, whatever its series measured.
        signal = np.where(inquiry.silent, Signal.RESOURCE, inquiry.kinds.signal)
        suspects = _gather(inquiry, fusion.reweigh(inquiry.strength, structure), signal)
        _weigh_traffic(inquiry, suspects)
        CallGraph(options.graph or _likely_calls(inquiry, suspects)).apply(suspects, inquiry.front)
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
    seen, split, step = inquiry.screened.departures, inquiry.split, options.ancestors
    # The p50 predicts the p99 better than any cause does, and would hide them all.
    usable = inquiry.screened.judged & ~inquiry.copies & ~inquiry.kin
    candidates = fusion.choose_candidates(inquiry.strength, seen.correlation, usable)
    question = split.window, candidates, inquiry.outcome, split.baseline, split.incident
    if options.method == "crrc-paper":
        return printed_crrc(*question, ancestors=step)
    if options.method == "crrc":
        return explain(*question, ancestors=step, moments=options.moments)
    structure = explain(*question, ancestors=step, moments=options.moments, least_trust=TRUSTED)
    queueing = np.isin(inquiry.kinds.signal, (Signal.LATENCY, Signal.ERRORS, Signal.WAITING))
    saturated = queueing & (seen.plain_size > CLEAR_SIZE)
    return structure if fusion.is_trusted(structure, saturated) else unknown


def _gather(inquiry: Inquiry, strength: Floats, signal: Ints) -> list[Suspect]:
    peaks = {service: strength[own].max(initial=0) for service, own in inquiry.members.items()}
    services = sorted(filter(peaks.get, peaks), key=lambda service: (-peaks[service], service))
    return [
        gather(service, inquiry.members[service], strength, signal)
        for service in services[:MOST_SUSPECTS]
    ]


def _weigh_traffic(inquiry: Inquiry, suspects: Sequence[Suspect]) -> None:
    links = shared_traffic(inquiry.split, inquiry.kinds, inquiry.outcome)
    for suspect in suspects:
        link = links.get(suspect.service, 1)
        swamped = surge(inquiry.screened, inquiry.kinds, inquiry.members[suspect.service])
        on_path = float(np.interp(link, LINK_RANGE, (OFF_PATH, 1)))
        suspect.discount = on_path * (1 - (1 - SWAMPED) * swamped)
        suspect.off_path = link < 0.5
        if swamped > 0.5:
            suspect.role = "symptom"


def _likely_calls(inquiry: Inquiry, suspects: Sequence[Suspect]) -> list[tuple[str, str]]:
    rivals = [suspect.service for suspect in sorted(suspects, key=_precedence)[:RIVALS]]
    latencies = {service: inquiry.latencies_of(service) for service in [inquiry.front, *rivals]}
    return nested_calls(inquiry.split, latencies, inquiry.front)


def _precedence(suspect: Suspect) -> tuple[bool, float, float, float, str]:
    """Rounded, so that a series' units can't reorder equals. Names settle only exact ties."""
    share, weight, breadth = (
        -round(figure or 0, 6) for figure in (suspect.share, suspect.weight, suspect.breadth)
    )
    return not suspect.proven, share, weight, breadth, suspect.service
