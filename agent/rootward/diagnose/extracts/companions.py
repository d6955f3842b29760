"""What must be kept beside a series, or its service would look worse than it is."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from rootward.diagnose.candidates.load import LEAST_GROWTH
from rootward.diagnose.extracts.priority import strongest_of_each
from rootward.diagnose.extracts.totals import counts_requests, largest_view
from rootward.diagnose.scene import Scene
from rootward.diagnose.traffic import ANYONE, Ends
from rootward.model.series import Signal


class Companions:
    def __init__(self, scene: Scene, totals: Sequence[Ends]) -> None:
        """The `totals` of requests have the positions after the scene's series."""
        self._incident, self._traffic = scene.incident, scene.traffic
        self._totals = {ends: at for at, ends in enumerate(totals, len(scene.incident.series))}
        self._is_request = counts_requests(scene.incident)
        self._of_service, self._of_total = self._signs_of_life(), dict(self._retried_failures())

    def with_series(self, at: int) -> Iterator[int]:
        """Its companions come first, so that a cut never leaves it without them."""
        service, caller = int(self._incident.owner[at]), int(self._incident.caller[at])
        needed = self._of_service[service]
        if self._is_request[at] and caller != ANYONE:
            needed = [*needed, *self._of_service[caller], self._totals[caller, service]]
        for one in needed:
            yield from self._of_total.get(one, [])
            yield one
        yield at

    def _signs_of_life(self) -> defaultdict[int, list[int]]:
        """Without these a service could seem dead, swamped or out of sight."""
        incident, found = self._incident, defaultdict(list)
        for (caller, callee), at in self._totals.items():
            if caller == ANYONE or (ANYONE, callee) not in self._totals:
                found[callee].append(at)
            # Behind a queue, traffic is taken to enter where no caller's requests are counted.
            if caller == ANYONE and incident.kinds.signal[incident.outcome] == Signal.WAITING:
                for one in incident.calls.callees[callee]:
                    found[one].append(at)
        reports = (incident.seen.incident_rows > 0) & ~incident.screened.stopped
        owners = incident.owner.tolist()
        for among in (reports, reports & incident.kin):
            for at in strongest_of_each(incident, among, owners):
                found[owners[at]].append(at)
        return found

    def _retried_failures(self) -> Iterator[tuple[int, list[int]]]:
        """A total that grew by retries looks like a storm without the failures behind it."""
        incident, change = self._incident, self._incident.seen.change
        rose = (incident.kinds.signal == Signal.ERRORS) & incident.is_rate & (change > 0)
        least = LEAST_GROWTH * max(self._traffic.growth(incident.front) or 1, 1)
        for (caller, callee), at in self._totals.items():
            flow = self._traffic.flows.get((caller, callee))
            if flow and flow.growth >= least and flow.good_growth < flow.growth:
                is_theirs = (incident.caller == caller) | (caller == ANYONE)
                own = np.flatnonzero(rose & (incident.owner == callee) & is_theirs)
                yield at, largest_view(incident, own.tolist(), change)
