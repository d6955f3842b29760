"""What the request rates say: who serves the outcome's visitors, and whose load grew."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rootward.baseline.window import in_chunks
from rootward.diagnose.incident import Incident
from rootward.diagnose.onsets import FAR
from rootward.model.arrays import Floats
from rootward.model.series import Signal
from rootward.stats.correlation import autocorrelation, independent_part, unit_deviations
from rootward.topology.names import is_monitoring

LEAST_LINK = 0.1
APART = 0.5
"""A service that shares less of the outcome's traffic serves other visitors."""
NO_LINK, FULL_LINK = 0.25, 0.75
BATCH_SECONDS = 4
"""Some servers publish their counts in batches, which blurs shorter rows."""
SPAN = 4
"""Rows. Over so few, a daily cycle that every service shares barely shows."""
MOST_CALLS, MOST_GROWTH = 100, 1e9
ANYONE = -1

Ends = tuple[int, int]
"""A caller, or `ANYONE`, and its callee."""


class Flow(NamedTuple):
    rate: float
    """In normal times."""
    growth: float
    """The factor by which it changed, or 1 if that may be noise."""
    good_growth: float
    """The same without the requests that failed."""

    @property
    def added(self) -> float:
        return self.rate * (self.growth - 1)


class Traffic:
    """Rates are summed over pods first, since a scaling moves requests between them."""

    def __init__(self, incident: Incident) -> None:
        self._incident, split = incident, incident.split
        counted, failed = self._views()
        totals = self._totals(counted)
        bad_rows = split.incident[incident.screened.bad_rows]
        self.flows: dict[Ends, Flow] = {}
        for ends, total in totals.items():
            failures = (np.nansum(incident.seen.change[view]) for view in failed.get(ends, []))
            flow = _flow(total[split.baseline], total[bad_rows], max(failures, default=0))
            if flow:
                self.flows[ends] = flow
        served = {far: totals[near, far] for near, far in self.flows if near == ANYONE}
        self.unshared = np.zeros(len(incident.services))
        """From 0 to 1 for each service: how little its requests move with the outcome's."""
        if incident.front in served and len(served) > 1:
            front = served.pop(incident.front)
            rates = np.array([front, *served.values()])[:, split.baseline]
            links = _shared(rates, split.step)
            self.unshared[[*served]] = np.interp(links, (NO_LINK, FULL_LINK), (1, 0))
        self.unshared[[*map(is_monitoring, incident.services)]] = 1
        self.unshared[incident.front] = 0

    def growth(self, service: int) -> float | None:
        flow = self.flows.get((ANYONE, service))
        return flow.growth if flow else None

    def fan_out(self, caller: int, callee: int) -> float:
        """How many calls each of the caller's requests makes, if that is more than one."""
        calls = self.flows.get((caller, callee)) or self.flows.get((ANYONE, callee))
        requests = self.flows.get((ANYONE, caller))
        if not (calls and requests):
            return 1
        made, served = calls.rate * calls.growth, requests.rate * max(requests.growth, 1)
        return max(min(made, MOST_CALLS * served) / served, 1)

    def _views(self) -> tuple[dict[Ends, list[list[int]]], dict[Ends, list[list[int]]]]:
        """The series that count each flow's requests, and its failures, by metric and reporter."""
        incident = self._incident
        signal, status = incident.kinds.signal, incident.kinds.status
        is_failure = (signal == Signal.ERRORS) & incident.is_rate

        def views(series: Iterable[int]) -> dict[Ends, list[list[int]]]:
            found: defaultdict[Ends, defaultdict[object, list[int]]]
            found = defaultdict(lambda: defaultdict(list))
            for at in series:
                one, callee = incident.series[at], int(incident.owner[at])
                for caller in {ANYONE, int(incident.caller[at])}:
                    found[caller, callee][one.metric.partition("{")[0], one.pod is None].append(at)
            return {ends: [*by_metric.values()] for ends, by_metric in found.items()}

        is_request = (signal == Signal.REQUESTS) | (is_failure & (status > 0))
        return views(np.flatnonzero(is_request).tolist()), views(
            np.flatnonzero(is_failure).tolist()
        )

    def _totals(self, flows: dict[Ends, list[list[int]]]) -> dict[Ends, Floats]:
        """Each flow's rows, by the view that counts most of it."""
        split, seen = self._incident.split, self._incident.seen
        counts = np.nan_to_num(seen.before) * seen.normal_rows + np.nan_to_num(seen.after)
        sums = defaultdict(list)
        for ends, views in flows.items():
            for at in max(views, key=lambda view: counts[view].sum().round(9)):
                sums[at].append(ends)
        totals = {ends: np.full(len(split.window.times), np.nan) for ends in flows}
        for some in in_chunks(np.array(sorted(sums), np.intp)):
            for at, values in zip(some.tolist(), split.values(some), strict=True):
                for ends in sums[at]:
                    total = totals[ends]
                    totals[ends] = np.where(np.isnan(total), values, total + np.nan_to_num(values))
        return totals


def _flow(normal: Floats, during: Floats, failures: float) -> Flow | None:
    """Against the latest normal rows too, so that the morning's ramp is no surge."""
    normal, during = normal[~np.isnan(normal)], during[~np.isnan(during)]
    if not (normal.sum() > 0 and len(during)):
        return None
    levels = np.median(normal), np.median(normal[-max(len(normal) // 3, 1) :])
    after = float(np.median(during))
    before = float(np.clip(after, min(levels), max(levels)))
    if before <= after / MOST_GROWTH or abs(after - before) < FAR * normal.std() / 2:
        return Flow(float(normal.mean()), 1, 1)
    return Flow(before, after / before, max(after - max(failures, 0), 0) / before)


def _shared(rates: Floats, step: float) -> Floats:
    """A link must show both in the rates and in their changes."""
    width = int(np.clip(BATCH_SECONDS // step, 1, max(rates.shape[1] // 16, 1)))
    rates = sliding_window_view(rates, width, axis=1).mean(axis=2)
    changes = rates[:, SPAN:] - rates[:, :-SPAN] if rates.shape[1] > 2 * SPAN else rates
    return np.asarray(np.minimum(_links(rates), _links(changes)))


def _links(rates: Floats) -> Floats:
    """From 0 to 1: how much each of the other rows sees the same ups and downs as the first.

    It is measured against the best link that the baseline shows, with the benefit of the doubt.
    """
    patterns = unit_deviations(rates)[0]
    front, others = patterns[0], patterns[1:]
    # Services are scraped at different moments, so a request may show a row apart.
    correlation = np.max([others @ np.roll(front, lag) for lag in (-1, 0, 1)], axis=0)
    memory = autocorrelation(patterns)
    rows = np.count_nonzero(others, axis=1) * independent_part(memory[1:] * memory[0])
    error = 1 / np.sqrt(np.maximum(rows, 1))
    # The best of many rates correlates by luck, by about this many standard errors.
    best = np.max(correlation - np.sqrt(2 * np.log(3 * len(others) + 4)) * error)
    if best < LEAST_LINK:
        return np.ones(len(others))
    return np.asarray(np.clip((correlation + error) / best, 0, 1))
