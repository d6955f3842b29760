"""Follows the outcome's delay or failures along the calls, to where they arise."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from rootward.diagnose.incident import Incident
from rootward.diagnose.screen import sureness
from rootward.diagnose.traffic import Traffic
from rootward.model.arrays import Mask
from rootward.model.series import Signal
from rootward.topology.measures import FAILURES_A_SECOND, measure_of


class Trouble(NamedTuple):
    """A service's added delay, or its added failures."""

    sureness: float
    size: float
    amounts: dict[str, float]
    """By unit."""

    def part_of(self, other: "Trouble", calls: float) -> float:
        """In absolute terms where the two share a unit. `calls` are made for each request."""
        parts = (
            amount * (1 if unit == FAILURES_A_SECOND else calls) / other.amounts[unit]
            for unit, amount in self.amounts.items()
            if unit in other.amounts
        )
        return self.sureness * min(max(parts, default=np.exp(self.size - other.size)), 1)


class Trail:
    """Arrays have one entry for each service, from 0 to 1."""

    def __init__(self, incident: Incident, traffic: Traffic) -> None:
        self._incident, self._traffic, self._calls = incident, traffic, incident.calls
        self.reached = self._calls.below(incident.front)
        self.is_known = len(self.reached) > 1
        """Whether the outcome's service is known to call any other."""
        is_inner = incident.is_resource | (incident.kinds.signal == Signal.WAITING)
        self.strain = incident.greatest(sureness(incident.size * incident.follows) * is_inner)
        self.carries = np.zeros(len(incident.services))
        """How much of the outcome's trouble it has."""
        self.passed = self.carries.copy()
        """How much of its own trouble its callees account for."""
        self.arises = self.carries.copy()
        """How much of the outcome's trouble begins there."""
        signal, kinds = incident.kinds.signal[incident.outcome], (Signal.ERRORS, Signal.LATENCY)
        for kind in [Signal(signal)] if signal in kinds else kinds:
            self._follow(kind)

    def _follow(self, kind: Signal) -> None:
        incident, front = self._incident, self._incident.front
        shows = (incident.kinds.signal == kind) & incident.screened.judged
        # Time spent each second is a sum over requests, and so no latency of theirs.
        shows &= ~incident.is_rate | (kind == Signal.ERRORS)
        troubles, measured = _troubles(incident, kind, shows), set(incident.owner[shows].tolist())
        for service, own in troubles.items():
            carries = own.sureness
            if whole := troubles.get(front):
                carries = own.part_of(whole, self._traffic.fan_out(front, service))
            passed = self._passed(service, troubles, measured)
            self.carries[service] = max(self.carries[service], carries)
            self.passed[service] = max(self.passed[service], passed)
            self._arise(service, carries * (1 - passed), measured)

    def _passed(self, service: int, troubles: dict[int, Trouble], measured: set[int]) -> float:
        parts = (
            troubles[callee].part_of(troubles[service], self._traffic.fan_out(service, callee))
            for callee in sorted(self._calls.below(service, lambda one: one not in measured))
            # In a cycle, either may be waiting for the other.
            if callee in troubles and service not in self._calls.below(callee)
        )
        return min(sum(parts), 1)

    def _arise(self, service: int, part: float, measured: set[int]) -> None:
        """A callee that can't show such trouble takes it over as far as it is strained."""
        blind = [*self._calls.callees[service] - measured]
        self.arises[blind] = np.maximum(self.arises[blind], part * self.strain[blind])
        taken = self.strain[blind].max(initial=0)
        self.arises[service] = max(self.arises[service], part * (1 - taken))


def _troubles(incident: Incident, kind: Signal, shows: Mask) -> dict[int, Trouble]:
    seen = incident.seen
    # The outcome and its copies are no evidence, but they do show the front's trouble.
    size = np.where(incident.copies, seen.size, incident.size)
    sure = sureness(size * incident.follows) * (shows & incident.is_worse)
    views: defaultdict[int, defaultdict[tuple[str, object], float]]
    views = defaultdict(lambda: defaultdict(float))
    for at in np.flatnonzero(sure).tolist():
        unit, scale, total = measure_of(incident.series[at], kind)
        views[int(incident.owner[at])][unit, total or at] += abs(seen.change[at]) * scale
    sureties, sizes = incident.greatest(sure), incident.greatest(size * (sure > 0))
    troubles = {}
    for service, by_view in views.items():
        ascending = sorted(by_view.items(), key=lambda view: view[1])
        largest = {unit: amount for (unit, _), amount in ascending if amount}
        troubles[service] = Trouble(sureties[service], sizes[service], largest)
    return troubles
