"""What is known of each series in one incident."""

import numpy as np

from rootward.arrays import Ints, Mask
from rootward.causal.kinds import Signal, kinds_of
from rootward.causal.screen import screen
from rootward.causal.split import Split
from rootward.causal.strength import strengths
from rootward.causal.suspects import gap_strengths, members_by_service

COPY = 0.999
"""A series of the outcome's service that matches it this well in both periods is the outcome."""


class Inquiry:
    def __init__(self, split: Split, outcome: int) -> None:
        self.split, self.outcome, self.series = split, outcome, split.window.series
        self.front = self.series[outcome].service
        """The outcome's service."""
        self.kinds = kinds_of(self.series)
        self.screened = screen(split, self.kinds, outcome)
        self.members = members_by_service(self.series, self.kinds)

        seen, signal = self.screened.departures, self.kinds.signal
        own = np.isin(np.arange(len(self.series)), self.members[self.front])
        symptom = signal[outcome] in (Signal.LATENCY, Signal.ERRORS)
        self.kin: Mask = own & (signal == signal[outcome]) & symptom
        """The other latencies of the outcome's service if it is a latency; likewise for errors."""
        self.copies: Mask = own & (np.minimum(seen.follows, np.abs(seen.correlation)) > COPY)
        self.copies[outcome] = True

        gaps, self.silent = gap_strengths(self.screened, self.series)
        measured = strengths(self.screened, self.kinds, outcome, self.kin)
        self.strength = np.maximum(measured, gaps) * ~self.copies

    def latencies_of(self, service: str) -> Ints:
        members = self.members[service]
        latencies: Ints = members[self.kinds.signal[members] == Signal.LATENCY]
        return latencies
