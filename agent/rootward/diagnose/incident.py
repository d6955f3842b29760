"""What is known of each series in one incident, and whom it is about."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import compress

import numpy as np

from rootward.diagnose.callgraph import CallGraph
from rootward.diagnose.screen import NOISE_SIZE, screen
from rootward.diagnose.split import Split
from rootward.model.arrays import Floats, Ints, Mask
from rootward.model.series import Signal
from rootward.topology.calls import ends_of
from rootward.topology.failures import Code
from rootward.topology.kinds import finding_of, is_probe, kinds_of

COPY = 0.999
"""A series of the outcome's service that matches it this well in both periods is the outcome."""
HARMLESS_DIRECTION = 0.3
"""What is left of a change for the better. It is not zero, as a name can mislead."""
RELAYED = 0.5
"""What is left of the failures that a service puts down to its callee."""
SILENCE = 7.0
"""The size of a service's falling silent: that of a flat series that moved."""
LEAST_SIGN = 0.6

_OF_CALLS = (Signal.LATENCY, Signal.ERRORS)


class Incident:
    """Arrays have one entry for each series, unless they say otherwise."""

    def __init__(self, split: Split, outcome: int, calls: Sequence[tuple[str, str]]) -> None:
        """`calls` are (caller, callee) pairs."""
        self.split, self.outcome, self.series = split, outcome, split.window.series
        self.kinds = kinds_of(self.series)
        self.screened = screen(split, self.kinds, outcome)
        self.seen = seen = self.screened.departures
        self.services = sorted({one.service for one in self.series}.union(*calls))
        self.index = {name: at for at, name in enumerate(self.services)}
        self.front = self.index[self.series[outcome].service]
        """The outcome's service."""
        self.owner, self.caller = self._ends()
        """The service that it is about, and the one whose calls it measures or else -1."""
        self.calls = self._call_graph(calls)
        self.is_rate: Mask = np.array([one.per_second for one in self.series])

        signal, own = self.kinds.signal, self.owner == self.front
        self.kin: Mask = signal == signal[outcome]
        """It is of the outcome's kind. An outcome of no known kind may be a latency."""
        self.kin |= (signal == Signal.LATENCY) & (signal[outcome] == Signal.OTHER)
        self.copies: Mask = own & (np.minimum(seen.follows, np.abs(seen.correlation)) > COPY)
        # A status says what kind of failure it is, which the outcome does not.
        self.copies &= self.kinds.status == Code.NONE
        self.copies[outcome] = True
        self.siblings: Mask = own & self.kin & (signal[outcome] in _OF_CALLS)
        """The other latencies of the outcome's service if it is a latency; likewise for errors."""

        is_served = np.isin(signal, (*_OF_CALLS, Signal.REQUESTS)) & ~own
        if signal[outcome] == Signal.ERRORS and not is_served.any():
            # With no other service seen to be well, its failures only say the outcome again.
            self.copies |= self.siblings

        self.silent = self._silent()
        """It stopped with all the others of its service."""
        self.is_worse: Mask = self.kinds.harm * np.sign(seen.change) >= 0
        # The floors order the series that moved; they must not hide a clear step on a high level.
        # Time that is waited for has a scale of its own, on which a trickle is nothing.
        has_scale = self.kinds.timed & self.is_rate & (signal == Signal.RESOURCE)
        size = np.maximum(seen.size, np.minimum(seen.plain_size / 2, 1) * ~has_scale)
        size *= 1 - NOISE_SIZE / np.maximum(seen.plain_size, NOISE_SIZE)
        size *= np.where(self.is_worse, 1, HARMLESS_DIRECTION) * self.screened.judged
        # An idle series has no spread to measure by, so a routine tick would pass for a fault.
        is_idle = (seen.before == 0) & (signal == Signal.RESOURCE) & ~self.kinds.fatal
        size *= np.where(is_idle, seen.rare.clip(0, 1), 1)
        self.relayed = (self.kinds.status == Code.RELAYED) & (self.caller < 0) & self.is_rate
        """With 502 or 504 a service blames its callee, unless the series is about that one."""
        size *= np.where(self.relayed, RELAYED, 1)
        self.size: Floats = np.where(self.silent, SILENCE, size * ~self.copies)
        """About the log of how many spreads it moved, beyond what noise does."""
        self.follows: Floats = np.where(self.silent, 1, seen.follows)
        self.is_resource: Mask = (signal == Signal.RESOURCE) | self.silent

    def greatest(self, values: Floats | Mask) -> Floats:
        """For each service, over its series. Never below zero."""
        greatest = np.zeros(len(self.services))
        np.maximum.at(greatest, self.owner, values)
        return greatest

    def members(self, service: int) -> Ints:
        return np.flatnonzero(self.owner == service)

    def signs_of(self, finding: str) -> list[int]:
        """The series that support a finding and clearly changed for the worse, strongest first."""
        return self._signs.get(finding, [])

    @cached_property
    def _signs(self) -> dict[str | None, list[int]]:
        is_clear = self.is_worse & (self.size >= LEAST_SIGN) & ~self.screened.stopped
        signs = defaultdict(list)
        for at in self.strongest(is_clear, len(self.series)).tolist():
            signs[finding_of(self.series[at].metric)].append(at)
        return signs

    def strongest(self, among: Mask, count: int) -> Ints:
        """Rounded, so that neither the units of the series nor their order settle a tie."""
        strength = (self.size * (1 + self.follows) * among).round(9)
        least = max(np.sort(strength)[-count:][0], 1e-9)
        chosen = np.flatnonzero(strength >= least).tolist()
        chosen.sort(key=lambda at: (-strength[at], self.series[at].name))
        return np.array(chosen[:count], np.intp)

    def _ends(self) -> tuple[Ints, Ints]:
        """A caller's view of its calls is about the service that it calls."""
        owner = np.array([self.index[one.service] for one in self.series])
        caller = np.full(len(owner), -1)
        of_calls = np.isin(self.kinds.signal, (*_OF_CALLS, Signal.REQUESTS))
        for at in np.flatnonzero(of_calls).tolist():
            near, far = ends_of(self.series[at], self.index)
            if near in self.index and near != far and at != self.outcome:
                caller[at], owner[at] = self.index[near], self.index[far]
        return owner, caller

    def _call_graph(self, given: Sequence[tuple[str, str]]) -> CallGraph:
        calls = {(self.index[near], self.index[far]) for near, far in given}
        # A graph in which the outcome's service calls nobody may be written backwards.
        if not any(caller == self.front for caller, _ in calls):
            calls.clear()
        named = self.caller >= 0
        calls.update(zip(self.caller[named].tolist(), self.owner[named].tolist(), strict=True))
        return CallGraph(calls)

    def _silent(self) -> Mask:
        seen, stopped = self.seen, self.screened.stopped
        counts = Counter(one.service for one in compress(self.series, stopped))
        dead = {service for service, count in counts.items() if count > 1}
        if not dead:
            return np.zeros(len(stopped), bool)
        reporting = (seen.incident_rows > 0) & ~stopped
        dead -= {one.service for one in compress(self.series, reporting) if not is_probe(one)}
        # An `up` that fell says the same as the silence.
        is_down = reporting & (seen.before == 1) & (seen.after == 0)
        silent: Mask = np.array([one.service in dead for one in self.series]) & (stopped | is_down)
        return silent
