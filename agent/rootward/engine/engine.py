"""Samples in, incidents out. No I/O and no clock, so a replay does what the live agent did."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence

from msgspec import Struct

from rootward.baseline.ring import BLOCK_ROWS, History
from rootward.baseline.samples import Samples
from rootward.baseline.store import SavedStore, Store
from rootward.config.schema import Config
from rootward.detect.watch import JobRequest, SavedWatch, Watch
from rootward.detect.watchlist import Watchlist, wanted_by_slos
from rootward.engine.alert_mapping import outcome_of
from rootward.engine.jobs import Amend, Job, Refresh, Resolve, Review, ScopeView
from rootward.model.alert import Alert
from rootward.model.series import Labels, Series
from rootward.model.status import InputStatus
from rootward.survival.tracking.tracker import SavedLifetimes, Tracker, is_signal

_REFRESH_ROWS = 2 * BLOCK_ROWS


class SavedEngine(Struct, frozen=True):
    store: SavedStore | None
    watches: list[SavedWatch]
    lifetimes: SavedLifetimes | None = None


def needed_by(config: Config) -> Callable[[Labels], bool]:
    """A test for the series that no filter may drop."""
    wants, units = wanted_by_slos(config), config.lifetimes
    return lambda labels: wants(labels) or (units is not None and is_signal(units, labels))


class Engine:
    def __init__(self, config: Config) -> None:
        self._config = config
        self.dropped: Counter[str] = Counter()
        self.watches = Watchlist(config, self.dropped)
        self.store = Store(config, needed_by(config), self.dropped)
        self.table = self.store.table
        settings = config.lifetimes
        self.lifetimes = Tracker(config, settings, self.store, self.dropped) if settings else None

    def accept(self, samples: Samples) -> None:
        """Takes samples in any order. They count once their row closes."""
        self.store.accept(samples)
        self._offer_added()
        if self.lifetimes:
            self.lifetimes.accept(samples)

    def _offer_added(self) -> None:
        added = self.table.take_added()
        self.watches.offer(added)
        if self.lifetimes:
            self.lifetimes.offer(added)

    def close_row(self, until: float) -> list[Job] | None:
        """Closes the next row that ends by `until`, and returns its jobs; None if none is due."""
        number = self.store.next_row(until)
        if number is None:
            return None
        if self.store.grid.closed not in (None, number - 1):
            for watch in self.watches:
                watch.indicator.reset()
        row = self.store.close(number)
        jobs = self._jobs(self.watches.update(number, row))
        if self.lifetimes:
            self.lifetimes.update(number, row)
        if (number + 1) % BLOCK_ROWS == 0:
            forgotten = self.store.tidy(row.time)
            self.watches.forget(forgotten, row.time)
            if self.lifetimes:
                self.lifetimes.tidy(forgotten, row.time)
        return [*jobs, self._refresh()] if (number + 1) % _REFRESH_ROWS == 0 else jobs

    def alert_fired(self, alert: Alert) -> list[Job] | None:
        """None if the alert's labels lead to no outcome. A repeat gives no job."""
        if alert.key in (known.key for known in self.alerts()):
            return []
        watch = self._watch_for(alert)
        if watch is None or self.store.time is None:
            return None
        return self._jobs([(watch, watch.add_alert(alert, self.store.time))])

    def alert_ended(self, key: str) -> list[Job]:
        return self._jobs([(w, request) for w in self.watches if (request := w.end_alert(key))])

    def alerts(self) -> list[Alert]:
        return [alert for w in self.watches if w.incident for alert in w.incident.alerts]

    def _watch_for(self, alert: Alert) -> Watch | None:
        scope = self._config.naming.scope_of(alert.labels)
        series = self._series_by_scope()[scope]
        watches = self.watches.of_scope(scope)
        judged = [watch for watch in watches if watch.judged]
        found = outcome_of(alert, judged, list(series.values()), self._config.naming)
        if found is None or isinstance(found, Watch):
            return found
        if known := [watch for watch in watches if watch.slo.name == found.name]:
            return known[0]
        self.watches.open_scope(scope)
        watch = self.watches.add(found, scope, judged=False)
        for series_set in watch.indicator.series_sets:
            series_set.offer(series.items())
        self.watches.catch_up(watch, self.store.ring.history(), self.store.last_row())
        return watch

    def _jobs(self, requests: Sequence[tuple[Watch, JobRequest]]) -> list[Job]:
        if not requests:
            return []
        jobs: list[Job] = []
        history, by_scope = self.store.ring.history(), self._series_by_scope()
        for watch, (action, incident) in requests:
            if action == "review":
                series = _without_restated(by_scope[watch.scope], watch)
                view = ScopeView(watch.scope, history, series, self._outcomes([watch]))
                jobs.append(Review(incident, view))
            elif action == "amend":
                jobs.append(Amend(incident))
            else:
                jobs.append(Resolve(incident, max(self.store.time or 0, incident.opened)))
        return jobs

    def _refresh(self) -> Refresh:
        return Refresh(self.views())

    def views(self) -> list[ScopeView]:
        history, by_scope = self.store.ring.history(), self._series_by_scope()
        return [
            ScopeView(scope, history, by_scope[scope], self._outcomes(self.watches.of_scope(scope)))
            for scope in self.watches.scopes
        ]

    def _outcomes(self, watches: Iterable[Watch]) -> list[tuple[Series, History]]:
        return [(w.outcome_series(), self.watches.outcome_history(w)) for w in watches]

    def _series_by_scope(self) -> defaultdict[str | None, dict[int, Series]]:
        by_scope: defaultdict[str | None, dict[int, Series]] = defaultdict(dict)
        for position, series in enumerate(self.table.series):
            if series:
                by_scope[series.scope][position] = series
        return by_scope

    def status(self) -> InputStatus:
        return InputStatus(
            samples=self.store.accepted,
            dropped=dict(self.dropped),
            series=len(self.table),
            history_seconds=len(self.store.ring) * self._config.step,
            row_time=self.store.time,
            slos=tuple(watch.status() for watch in self.watches),
        )

    def saved(self) -> SavedEngine:
        lifetimes = self.lifetimes.saved() if self.lifetimes else None
        return SavedEngine(self.store.saved(), [watch.saved() for watch in self.watches], lifetimes)

    def restore(self, saved: SavedEngine) -> list[Job]:
        """Detectors and moments are rebuilt from the history, so a changed SLO has a past too."""
        if saved.store:
            self.store.restore(saved.store)
            self._offer_added()
            if self.lifetimes:
                self.lifetimes.restore(saved.lifetimes)
            history, row = self.store.ring.history(), self.store.last_row()
            for watch in self.watches:
                self.watches.catch_up(watch, history, row)
        jobs: list[Job] = []
        for state in saved.watches:
            if resumed := self._resumed(state):
                resumed.restore(state)
            elif state.incident:
                jobs.append(Resolve(state.incident, self.store.time or state.incident.opened))
        return [*jobs, self._refresh()]

    def _resumed(self, state: SavedWatch) -> Watch | None:
        if state.scope is not None and self._config.scope_label is None:
            return None
        self.watches.open_scope(state.scope)
        named = (w for w in self.watches.of_scope(state.scope) if w.slo.name == state.slo)
        alerts = state.incident.alerts if state.incident else ()
        return next(named, None) or (self._watch_for(alerts[0]) if alerts else None)


def _without_restated(series: dict[int, Series], watch: Watch) -> dict[int, Series]:
    """An SLO over many services or pods is explained by one of them, but not one over just one."""
    sources = watch.indicator.sources
    if len({(one.service, one.pod) for one in sources.values()}) > 1:
        return series
    return {at: one for at, one in series.items() if at not in sources}
