"""Turns what the watches ask for into jobs, each with a view of the history that won't change."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from rootward.baseline.ring import History
from rootward.baseline.store import Store
from rootward.detect.watch import JobRequest, Watch
from rootward.detect.watchlist import Watchlist
from rootward.engine.jobs import Amend, Follow, Job, Recheck, Resolve, Review, ScopeView
from rootward.model.series import Series
from rootward.topology.kinds import has_failed


class JobMaker:
    def __init__(self, store: Store, watches: Watchlist, baseline_seconds: float) -> None:
        self._store, self._watches, self._baseline_seconds = store, watches, baseline_seconds

    def jobs(
        self, requests: Sequence[tuple[Watch, JobRequest]], time: float | None = None
    ) -> list[Job]:
        """The jobs see the rows up to `time`, which is by default the last."""
        if not requests:
            return []
        jobs: list[Job] = []
        time = time or self._store.time or 0
        history, by_scope = self._store.ring.history().until(time), self.series_by_scope()
        timing = self._store.timing()
        future = set(np.flatnonzero(timing.first > time).tolist())
        for watch, (action, incident) in requests:
            if action == "amend":
                jobs.append(Amend(incident))
                continue
            # A replay has already read of series that a live agent is yet to see.
            begun = {at: s for at, s in by_scope[watch.scope].items() if at not in future}
            view = self._view(watch.scope, history, _without_restated(begun, watch), [watch])
            if action == "resolve":
                jobs.append(Resolve(incident, max(time, incident.opened), view))
            elif action == "follow":
                jobs.append(Follow(incident, view))
            else:
                review = Review(incident, view, timing, watch.positions)
                jobs.append(review if action == "review" else Recheck(review))
        return jobs

    def views(self) -> list[ScopeView]:
        history, by_scope = self._store.ring.history(), self.series_by_scope()
        return [
            self._view(scope, history, by_scope[scope], self._watches.of_scope(scope))
            for scope in self._watches.scopes
        ]

    def _view(
        self, scope: str | None, history: History, series: dict[int, Series], of: Iterable[Watch]
    ) -> ScopeView:
        outcomes = [(watch.outcome_series(), self._watches.outcome_history(watch)) for watch in of]
        return ScopeView(scope, history, series, outcomes, self._baseline_seconds)

    def series_by_scope(self) -> defaultdict[str | None, dict[int, Series]]:
        by_scope: defaultdict[str | None, dict[int, Series]] = defaultdict(dict)
        for position, series in enumerate(self._store.table.series):
            if series:
                by_scope[series.scope][position] = series
        return by_scope


def _without_restated(series: dict[int, Series], watch: Watch) -> dict[int, Series]:
    """An SLO over many services or pods is explained by one of them, but not one over just one.

    A status stays, since it tells a service's own failures from those that it passes on.
    """
    sources = watch.indicator.sources
    if len({(one.service, one.pod) for one in sources.values()}) > 1:
        return series
    return {at: one for at, one in series.items() if at not in sources or has_failed(one)}
