"""Samples in, incidents out. No I/O and no clock, so a replay does what the live agent did."""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from rootward.baseline.realignment import Move, Realignment
from rootward.baseline.ring import BLOCK_ROWS
from rootward.baseline.samples import Samples
from rootward.baseline.step import step_of
from rootward.baseline.store import SavedStore, Store
from rootward.config.schema import Config, Slo
from rootward.config.values import Duration
from rootward.detect.watch import JobRequest, SavedWatch, Watch
from rootward.detect.watchlist import Watchlist, wanted_by_slos
from rootward.diagnose.pipeline import MIN_BASELINE_ROWS
from rootward.engine.alert_mapping import AlertMapper
from rootward.engine.inventory import inventory_of
from rootward.engine.job_maker import JobMaker
from rootward.engine.jobs import Job, Refresh, Resolve, ScopeView
from rootward.model.alert import Alert
from rootward.model.inventory import Inventory
from rootward.model.series import Labels, Series
from rootward.model.status import InputStatus, SloStatus
from rootward.survival.tracking.tracker import SavedLifetimes, Tracker, is_signal

_REFRESH_ROWS, _CROWDED_TIDY_ROWS = 2 * BLOCK_ROWS, 4
FORCED = float(np.finfo(float).max)
"""A time to close rows by, whatever they may still lack."""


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
        self.dropped: Counter[str] = Counter()
        self.store = Store(config, needed_by(config), self.dropped)
        self.table = self.store.table
        self._realignment = Realignment(self.store, self.dropped)
        self._is_backfill_due = False
        self._inventory = Inventory()
        self._has_news = self._has_unsettled_news = False
        """Whether series have changed since the last inventory, and since names were settled."""
        self._begin(config)

    def _begin(self, config: Config) -> None:
        self._config, settings = config, config.lifetimes
        self.watches = Watchlist(config, self.dropped, self.table.as_sent)
        self._job_maker = JobMaker(self.store, self.watches, config.baseline_rows * config.step)
        self.lifetimes = Tracker(config, settings, self.store, self.dropped) if settings else None

    def accept(self, samples: Samples, order: Hashable = None) -> None:
        """Takes samples in any order. They count once their row closes. See `StreamClock.admit`."""
        self.store.accept(samples, order)
        self._offer(self.table.take_added())

    def _offer(self, added: list[tuple[int, Series]]) -> None:
        if added:
            self._has_news = self._has_unsettled_news = True
        self.watches.offer(added)
        if self.lifetimes:
            self.lifetimes.offer(added)

    def settle_names(self) -> None:
        """Not for every batch, since a first start learns of a whole cluster bit by bit."""
        self.watches.offer(self.table.take_renamed())
        self._has_news |= self._has_unsettled_news
        self._has_unsettled_news = False

    def close_row(self, until: float) -> list[Job] | None:
        """Closes the next row that ends by `until`, and returns its jobs; None if none is due."""
        if move := self._realignment.undo_set_back(until):
            return self._follow(move)
        number = self.store.next_row(until)
        if number is not None and self._config.given_step is None:
            self._choose_step()
            number = self.store.next_row(until)
        is_due = number is not None or self._is_backfill_due or until >= FORCED
        if is_due:
            self.settle_names()
            if jobs := self._backfill(until):
                return jobs
        if number is None:
            return None
        if self.store.grid.closed not in (None, number - 1):
            for watch in self.watches:
                watch.indicator.reset()
        self._revise(number)
        row = self.store.close(number)
        jobs = self._job_maker.jobs(self.watches.update(number, row))
        if self.lifetimes:
            self.lifetimes.update(row)
        tidy_rows = _CROWDED_TIDY_ROWS if self.store.is_short_of_room else BLOCK_ROWS
        if (number + 1) % tidy_rows == 0:
            self._tidy(row.time)
        return [*jobs, self._refresh()] if (number + 1) % _REFRESH_ROWS == 0 else jobs

    def _revise(self, number: int | None = None) -> None:
        """The stored moments need no telling: they notice a series whose values have changed."""
        if not len(revised := self.store.revise(number)):
            return
        affected = [watch for watch in self.watches if np.isin(watch.positions, revised).any()]
        for series_set in (found for watch in affected for found in watch.indicator.series_sets):
            series_set.forget(revised)
        self._offer(self.table.take_added())
        self.settle_names()
        for watch in affected:
            self.watches.relearn(watch, self.store)

    def _tidy(self, now: float) -> None:
        forgotten = self.store.tidy(now)
        self._has_unsettled_news |= bool(len(forgotten))
        self.watches.forget(forgotten, now)
        for watch in self.watches.admit_refused(self.store):
            self._catch_up(watch)
        if self.lifetimes:
            self.lifetimes.tidy(forgotten, now)

    def _choose_step(self) -> None:
        """Call it before the first row closes, when all that has been read is still waiting."""
        config, waiting = self._config, self.store.grid.samples
        assert waiting is not None
        step = step_of(waiting, [watch.positions for watch in self.watches], config.longest_step)
        states = [watch.saved() for watch in self.watches]
        self._take_step(step)
        self.store.grid.add(waiting)
        self._resume(states)

    def _take_step(self, step: float) -> None:
        config = replace(self._config, given_step=Duration(step))
        self.store.start_grid(config)
        self._begin(config)
        self.dropped.pop("scope_limit", None)
        self._offer([(at, series) for at, series in enumerate(self.table.series) if series])

    def _backfill(self, until: float) -> list[Job]:
        """Judges again the rows that late samples have changed."""
        self._is_backfill_due = False
        if until < FORCED and self._realignment.has_fallen_back:
            return []
        if (filled := self.store.backfill(until)) is None:
            return []
        scopes = {series.scope for at in filled.series if (series := self.table.series[at])}
        jobs = []
        for watch in self.watches:
            incident, reviewed_at = watch.incident, watch.reviewed_at
            if np.isin(watch.positions, filled.series).any():
                jobs += self._catch_up(watch, filled.since)
            is_outdated = watch.scope in scopes and filled.since <= reviewed_at == watch.reviewed_at
            if incident and incident is watch.incident and is_outdated:
                time = max(watch.hurt_at, reviewed_at)
                jobs += self._job_maker.jobs([(watch, JobRequest("review", incident))], time)
        return jobs

    def _catch_up(self, watch: Watch, acting_from: float = math.inf) -> list[Job]:
        requests = self.watches.catch_up(watch, self.store, acting_from)
        return [
            job
            for request, time in requests
            for job in self._job_maker.jobs([(watch, request)], time)
        ]

    def check_clocks(self, wall_time: float | None = None) -> list[Job]:
        """Call it every few seconds while nothing is left unread."""
        self._is_backfill_due = True
        if move := self._realignment.look(wall_time):
            return self._follow(move)
        # A verdict from before a restart may have gone by a clock that was ahead.
        now = max(self.store.clock.now, self.store.time or math.inf)
        for watch in self.watches:
            if watch.settled_until > now + self.store.step:
                watch.move(Move(0), self.store.time or 0)
        return []

    def _follow(self, move: Move) -> list[Job]:
        for watch in self.watches:
            watch.move(move, self.store.time or 0)
            self._catch_up(watch)
        # Blocks of moments are known by their times, so none of them holds any longer.
        return [Refresh([]), self._refresh()]

    def end_input(self) -> float:
        """Places every sample that is still held, and returns the end of the last row."""
        self._is_backfill_due = True
        return self._realignment.end()

    def watches_for(self, alerts: Sequence[Alert]) -> list[Watch | None]:
        """None where an alert's labels lead to no outcome."""
        self.settle_names()
        naming, by_scope = self._config.naming, self.series_by_scope()
        mappers: dict[str | None, AlertMapper] = {}
        watches = []
        for alert in alerts:
            if (scope := naming.scope_of(alert.labels)) not in mappers:
                judged = [watch for watch in self.watches.of_scope(scope) if watch.judged]
                mappers[scope] = AlertMapper(judged, by_scope[scope], self.table.topology, scope)
            found = mappers[scope].outcome_of(alert)
            if isinstance(found, Slo):
                found = self._watch_of(found, scope, by_scope[scope])
            watches.append(found)
        return watches

    def set_alerts(self, changes: Iterable[tuple[Watch, Sequence[Alert], bool]]) -> list[Job]:
        """Takes each watch with the arguments of its `set_alerts`, and gives it at most one job."""
        now = self.store.time or 0
        requests = [(w, w.set_alerts(alerts, now, lapsed=lapsed)) for w, alerts, lapsed in changes]
        return self._job_maker.jobs([(watch, request) for watch, request in requests if request])

    def _watch_of(self, slo: Slo, scope: str | None, series: dict[int, Series]) -> Watch:
        if known := [watch for watch in self.watches.of_scope(scope) if watch.slo.name == slo.name]:
            return known[0]
        self.watches.open_scope(scope)
        watch = self.watches.add(slo, scope, judged=False)
        for series_set in watch.indicator.series_sets:
            series_set.offer(series.items())
        self._catch_up(watch)
        return watch

    def _refresh(self) -> Refresh:
        return Refresh(self.views())

    def series_by_scope(self) -> dict[str | None, dict[int, Series]]:
        return self._job_maker.series_by_scope()

    def views(self) -> list[ScopeView]:
        return self._job_maker.views()

    def status(self, *, take_stock: bool = True) -> InputStatus:
        """Taking stock reads every series if any has changed. Without it, the last one serves."""
        config = self._config
        if take_stock and self._has_news:
            self._inventory = inventory_of(self.table, config.slos, self.watches)
            self._has_news = False
        return InputStatus(
            samples=self.store.accepted,
            dropped=dict(self.dropped),
            series=len(self.table),
            history_seconds=len(self.store.ring) * config.step,
            needed_seconds=MIN_BASELINE_ROWS * config.step,
            baseline_seconds=config.baseline_rows * config.step,
            step=float(config.step),
            inventories=(self._inventory,) if len(self.table) else (),
            row_time=self.store.time,
            slos=tuple(map(self._explained, self.watches.statuses())),
        )

    def _explained(self, slo: SloStatus) -> SloStatus:
        if slo.unjudged == "no_series" and not self.store.accepted and not len(self.table):
            return slo.without_data("no_input")
        if slo.unjudged == "no_series" and self.table.fullness >= 1:
            return slo.without_data("series_limit")
        if slo.unjudged == "no_samples" and self.store.time is None:
            return slo.without_data("learning")
        return slo

    def saved(self) -> SavedEngine:
        lifetimes = self.lifetimes.saved() if self.lifetimes else None
        return SavedEngine(self.store.saved(), [watch.saved() for watch in self.watches], lifetimes)

    def restore(self, saved: SavedEngine) -> list[Job]:
        """Detectors and moments are rebuilt from the history, so a changed SLO has a past too."""
        if saved.store:
            if self._config.given_step is None and saved.store.grid.closed is not None:
                self._take_step(saved.store.step)
            self.store.restore(saved.store)
            self.table.take_renamed()
            self._offer(self.table.take_added())
            if self.lifetimes:
                self.lifetimes.restore(saved.lifetimes)
            for watch in self.watches:
                self._catch_up(watch)
        jobs = self._resume(saved.watches)
        self._revise()
        return [*jobs, self._refresh()]

    def _resume(self, states: Iterable[SavedWatch]) -> list[Job]:
        jobs: list[Job] = []
        for state in states:
            if resumed := self._resumed(state):
                resumed.restore(state)
            elif state.incident:
                jobs.append(Resolve(state.incident, self.store.time or state.incident.opened))
        return jobs

    def _resumed(self, state: SavedWatch) -> Watch | None:
        if state.scope is not None and self._config.scope_label is None:
            return None
        self.watches.open_scope(state.scope)
        named = (w for w in self.watches.of_scope(state.scope) if w.slo.name == state.slo)
        alerts = state.incident.alerts if state.incident else ()
        return next(named, None) or (self.watches_for(alerts[:1])[0] if alerts else None)
