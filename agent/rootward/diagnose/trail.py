"""Follows the outcome's delay or failures along the calls, to where they arise."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from rootward.diagnose.incident import Incident
from rootward.diagnose.screen import sureness
from rootward.diagnose.traffic import Traffic
from rootward.model.arrays import Floats, Mask
from rootward.model.series import Signal
from rootward.topology.measures import FAILURES_A_SECOND, measure_of

TIMING_OUT = 3.5
"""The size of a delay, about four times the usual, from which calls may be timing out."""
_INNER = (Signal.WAITING, Signal.OTHER)


class Trouble(NamedTuple):
    """A service's added delay, or its added failures."""

    sureness: float
    size: float
    amounts: dict[str, float]
    """By unit."""

    def part_of(self, other: "Trouble", calls: float) -> float:
        """In absolute terms where the two share a unit. `calls` are made for each request."""
        parts = (
            min(amount * (1 if unit == FAILURES_A_SECOND else calls), whole) / whole
            for unit, amount in self.amounts.items()
            if (whole := other.amounts.get(unit))
        )
        return self.sureness * min(max(parts, default=np.exp(self.size - other.size)), 1)


class Course(NamedTuple):
    """Of one kind of trouble. Each has an entry for each service, from 0 to 1."""

    carries: Floats
    """How much of the outcome's trouble it has."""
    passed: Floats
    """How much of its own trouble its callees account for."""
    arises: Floats
    """How much of the outcome's trouble begins there."""
    implied: Floats
    """The part of that which can't show in its own series of that kind.

    The front's own trouble shows in the outcome alone, and a timeout shows in the caller.
    """
    waits: Floats
    """How surely it has a great deal of trouble that is its callees'."""


class Trail:
    """The `Course` of the outcome's kind of trouble, or of both kinds if it is of neither."""

    def __init__(self, incident: Incident, traffic: Traffic) -> None:
        self._incident, self._traffic, self._calls = incident, traffic, incident.calls
        self.reached = self._calls.below(incident.front)
        self.is_known = len(self.reached) > 1
        """Whether the outcome's service is known to call any other."""
        is_inner = incident.is_resource | np.isin(incident.kinds.signal, _INNER)
        is_inner &= incident.is_worse | incident.silent
        self.strain = incident.greatest(sureness(incident.size * incident.follows) * is_inner)
        slow, failing = (self._follow(kind) for kind in (Signal.LATENCY, Signal.ERRORS))
        self._time_out(failing, slow)
        by_signal = {Signal.LATENCY: [slow], Signal.ERRORS: [failing]}
        courses = by_signal.get(incident.kinds.signal[incident.outcome], [slow, failing])
        self.carries, self.passed, self.arises, self.implied, _ = np.max(courses, axis=0)
        self.is_called = np.isin(np.arange(len(self.arises)), [*self.reached]) & self.is_known
        """For each service: whether the known calls lead to it."""
        self.elsewhere = (1 - self.arises) * (self.arises * self.is_called).max()
        self.elsewhere = np.maximum(self.elsewhere, (1 - self.arises) * self.passed)
        """For each service: how surely the trouble begins in another."""

    def _follow(self, kind: Signal) -> Course:
        incident, front = self._incident, self._incident.front
        shows = (incident.kinds.signal == kind) & incident.screened.judged
        # Time spent each second is a sum over requests, and so no latency of theirs.
        shows &= ~incident.is_rate | (kind == Signal.ERRORS)
        troubles, measured = _troubles(incident, kind, shows), set(incident.owner[shows].tolist())
        course = Course(*np.zeros((len(Course._fields), len(incident.services))))
        carries, passed, arises, implied, waits = course
        for service, own in troubles.items():
            carries[service] = own.sureness
            if whole := troubles.get(front):
                carries[service] = own.part_of(whole, self._traffic.fan_out(front, service))
            passed[service] = self._passed(service, troubles, measured)
            part = carries[service] * (1 - passed[service])
            # A callee that can't show such trouble takes it over as far as it is strained.
            blind = [*self._calls.callees[service] - measured]
            arises[blind] = np.maximum(arises[blind], part * self.strain[blind])
            taken = self.strain[blind].max(initial=0)
            arises[service] = max(arises[service], part * (1 - taken))
            # Waiting for a callee slows the front too, so a part says much less than the whole.
            implied[service] = part**2 * (service == front and not blind)
            waits[service] = max(passed[service], taken) * (own.size >= TIMING_OUT)
        return course

    def _time_out(self, failing: Course, slow: Course) -> None:
        """Failures that begin in a service which waits long for its callees are theirs."""
        for service in np.flatnonzero(failing.arises * slow.waits).tolist():
            part = failing.arises[service] * slow.waits[service]
            failing.arises[service] -= part
            failing.implied[service] *= 1 - slow.waits[service]
            failing.passed[service] = max(failing.passed[service], slow.waits[service])
            below = [*self._calls.below(service) - {service}]
            for own in (failing.arises, failing.implied):
                own[below] = np.maximum(own[below], part * slow.arises[below])

    def _passed(self, service: int, troubles: dict[int, Trouble], measured: set[int]) -> float:
        parts = (
            troubles[callee].part_of(troubles[service], self._traffic.fan_out(service, callee))
            for callee in sorted(self._calls.below(service, lambda one: one not in measured))
            # In a cycle, either may be waiting for the other.
            if callee in troubles and service not in self._calls.below(callee)
        )
        return min(sum(parts), 1)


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
