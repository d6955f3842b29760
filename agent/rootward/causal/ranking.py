"""Orders the services, from the screen, the traffic, the call graph and the structure."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rootward.arrays import Floats, Ints, Mask
from rootward.baseline.moments import StoredMoments
from rootward.causal import fusion
from rootward.causal.callgraph import CallGraph
from rootward.causal.kinds import Signal, kinds_of
from rootward.causal.screen import CLEAR_SIZE, screen
from rootward.causal.split import Split
from rootward.causal.strength import strengths
from rootward.causal.structure import TRUSTED, Explanation, explain, printed_crrc
from rootward.causal.suspects import Suspect, gap_strengths, gather, members_by_service
from rootward.causal.traffic import shared_traffic, surge
from rootward.methods import AncestorStep, Method

OFF_PATH = 0.25
"""The weight left to a service that shares none of the outcome's traffic."""
SWAMPED = 0.5
"""The weight left to a service whose own requests surged."""
COPY = 0.999
"""A series of the outcome's service that matches it this well in both periods is the outcome."""
MOST_SUSPECTS = 200


@dataclass(frozen=True)
class Options:
    graph: Sequence[tuple[str, str]]
    method: Method
    ancestors: AncestorStep
    moments: StoredMoments | None


class Inquiry:
    """What is known of each series in one incident."""

    def __init__(self, split: Split, outcome: int) -> None:
        self.split, self.outcome, self.series = split, outcome, split.window.series
        self.front = self.series[outcome].service
        self.kinds = kinds_of(self.series)
        self.screened = screen(split, self.kinds, outcome)
        self.members = members_by_service(self.series, self.kinds)
        gaps, self.silent = gap_strengths(self.screened, self.series)
        measured = strengths(self.screened, self.kinds, outcome, self.kin)
        self.strength = np.maximum(measured, gaps) * ~self._copies

    @cached_property
    def kin(self) -> Mask:
        """The other latencies of the outcome's service if it is a latency; likewise for errors."""
        signal = self.kinds.signal[self.outcome]
        symptom = signal in (Signal.LATENCY, Signal.ERRORS)
        kin: Mask = self._of_front & (self.kinds.signal == signal) & symptom
        return kin

    @cached_property
    def _of_front(self) -> Mask:
        return np.isin(np.arange(len(self.series)), self.members.get(self.front, []))

    @cached_property
    def _copies(self) -> Mask:
        seen = self.screened.departures
        copies: Mask = self._of_front & (np.minimum(seen.follows, abs(seen.correlation)) > COPY)
        copies[self.outcome] = True
        return copies

    def rank(self, options: Options) -> list[Suspect]:
        """The services that changed, best first."""
        structure = self._structure(options)
        if options.method in ("auto", "shift"):
            suspects = self._gather(fusion.reweigh(self.strength, structure), self._signals())
            self._weigh_traffic(suspects)
            CallGraph(options.graph).apply(suspects, self.front)
        else:
            strength = np.zeros(len(self.series))
            strength[structure.series] = np.log1p(structure.change) * structure.changed
            strength = fusion.reweigh(strength * ~self._copies, structure)
            suspects = self._gather(strength, np.full(len(strength), Signal.OTHER))
        fusion.assign_roles(suspects, structure, self.series)
        return sorted(suspects, key=_precedence)

    def _structure(self, options: Options) -> Explanation:
        unknown = Explanation.unknown(np.array([self.outcome]))
        if options.method == "shift":
            return unknown
        # The p50 predicts the p99 better than any cause does, and would hide them all.
        usable = self.screened.judged & ~self._copies & ~self.kin
        correlation = self.screened.departures.correlation
        candidates = fusion.choose_candidates(self.strength, correlation, usable)
        split, step = self.split, options.ancestors
        question = split.window, candidates, self.outcome, split.baseline, split.incident
        if options.method == "crrc-paper":
            return printed_crrc(*question, ancestors=step)
        if options.method == "crrc":
            return explain(*question, ancestors=step, moments=options.moments)
        structure = explain(*question, ancestors=step, moments=options.moments, least_trust=TRUSTED)
        queueing = np.isin(self.kinds.signal, (Signal.LATENCY, Signal.ERRORS, Signal.WAITING))
        saturated = queueing & (self.screened.departures.plain_size > CLEAR_SIZE)
        return structure if fusion.is_trusted(structure, saturated) else unknown

    def _signals(self) -> Ints:
        """Silence is a service's own doing, whatever its series measured."""
        return np.where(self.silent, Signal.RESOURCE, self.kinds.signal)

    def _gather(self, strength: Floats, signal: Ints) -> list[Suspect]:
        peaks = {service: strength[own].max() for service, own in self.members.items()}
        services = sorted(filter(peaks.get, peaks), key=lambda service: (-peaks[service], service))
        return [
            gather(service, self.members[service], strength, signal)
            for service in services[:MOST_SUSPECTS]
        ]

    def _weigh_traffic(self, suspects: Sequence[Suspect]) -> None:
        links = shared_traffic(self.split, self.kinds, self.outcome)
        for suspect in suspects:
            link = links.get(suspect.service, 1)
            swamped = surge(self.screened, self.kinds, self.members[suspect.service])
            suspect.discount = (OFF_PATH + (1 - OFF_PATH) * link) * (1 - (1 - SWAMPED) * swamped)
            suspect.off_path = link < 0.5
            if swamped > 0.5:
                suspect.role = "symptom"


def _precedence(suspect: Suspect) -> tuple[bool, float, float, float, str]:
    """Rounded, so that a series' units can't reorder equals. Names settle only exact ties."""
    share, weight, breadth = (
        -round(figure or 0, 6) for figure in (suspect.share, suspect.weight, suspect.breadth)
    )
    return not suspect.proven, share, weight, breadth, suspect.service
