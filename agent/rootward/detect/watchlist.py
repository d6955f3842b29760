"""Every SLO in every scope, with the history of their outcomes."""

import math
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

import numpy as np
from msgspec.structs import replace

from rootward.baseline.copies.labels import names_replica
from rootward.baseline.ring import History, Ring
from rootward.baseline.rows import Row
from rootward.baseline.store import Store
from rootward.config.schema import Config, Slo
from rootward.detect.indicators import indicator_for
from rootward.detect.series_set import SeriesSet
from rootward.detect.watch import JobRequest, Watch
from rootward.model.arrays import Ints
from rootward.model.series import Labels, Series
from rootward.model.status import SloStatus

_MOST_REFUSED_SHOWN = 20
_SAME_SCALE = 0.1


def wanted_by_slos(config: Config) -> Callable[[Labels], bool]:
    series_sets = [found for slo in config.slos for found in indicator_for(slo, 1).series_sets]
    return lambda labels: any(series_set.wants(labels) for series_set in series_sets)


class Watchlist:
    def __init__(
        self, config: Config, dropped: Counter[str], as_sent: Callable[[int], Sequence[Labels]]
    ) -> None:
        """`as_sent` gives the labels of each copy of the series at a position."""
        self._config, self._dropped, self._as_sent = config, dropped, as_sent
        self._wants = wanted_by_slos(config)
        self._by_scope: dict[str | None, list[Watch]] = {}
        self._outcomes: dict[Watch, Ring] = {}
        self._refused: dict[str | None, set[int]] = {}
        """The scopes that found no room, with the series that their SLOs would watch."""
        if config.scope_label is None:
            self.open_scope(None)

    def __iter__(self) -> Iterator[Watch]:
        return iter(list(self._outcomes))

    @property
    def scopes(self) -> list[str | None]:
        return list(self._by_scope)

    def of_scope(self, scope: str | None) -> Sequence[Watch]:
        return self._by_scope.get(scope, ())

    def offer(self, added: Sequence[tuple[int, Series]]) -> None:
        """Hands new series to the watches of their scopes. An SLO's series opens a scope."""
        by_scope = defaultdict(list)
        for position, series in added:
            by_scope[series.scope].append((position, series))
        for scope, own in by_scope.items():
            if scope not in self._by_scope and (
                wanted := {at for at, _ in own if any(map(self._wants, self._as_sent(at)))}
            ):
                self.open_scope(scope)
                if scope not in self._by_scope:
                    self._refused.setdefault(scope, set()).update(wanted)
            for watch in self.of_scope(scope):
                for series_set in watch.indicator.series_sets:
                    self._offer_to(series_set, own)

    def _offer_to(self, series_set: SeriesSet, added: Sequence[tuple[int, Series]]) -> None:
        """A selector that names a replica gets the whole series, of which that sends a copy."""
        if not names_replica(series_set.selector):
            series_set.offer(added)
            return
        for at, series in added:
            series_set.offer((at, replace(series, labels=sent)) for sent in self._as_sent(at))
            if at in series_set.members:
                series_set.members[at] = series

    def open_scope(self, scope: str | None) -> None:
        if scope in self._by_scope:
            return
        if len(self._by_scope) >= self._config.limits.scopes:
            self._dropped["scope_limit"] += scope not in self._refused
        else:
            self._refused.pop(scope, None)
            for slo in self._config.slos:
                self.add(slo, scope)

    def add(self, slo: Slo, scope: str | None, *, judged: bool = True) -> Watch:
        watch = Watch(slo, scope, self._config, judged=judged)
        self._by_scope.setdefault(scope, []).append(watch)
        self._outcomes[watch] = Ring(self._config.step, self._config.baseline_rows)
        return watch

    def catch_up(
        self, watch: Watch, store: Store, acting_from: float = math.inf
    ) -> Iterator[tuple[JobRequest, float]]:
        """Runs the history through a watch afresh. Yields what it asks for, with the row's time."""
        watch.indicator.reset()
        outcomes = self._outcomes[watch] = Ring(self._config.step, self._config.baseline_rows)
        for row in store.past_rows(watch.positions):
            request = None
            if row.time < acting_from:
                watch.recall(row)
            else:
                request = watch.update(row)
            outcomes.append(round(row.time / self._config.step), np.array([watch.outcome]))
            if request:
                yield request, row.time

    def relearn(self, watch: Watch, store: Store) -> None:
        """For a history that was rewritten. What was learnt on another scale is let go."""
        before = self._usual_outcome(watch)
        deque(self.catch_up(watch, store), maxlen=0)
        if not math.isclose(before, self._usual_outcome(watch), rel_tol=_SAME_SCALE):
            watch.indicator.unlearn()
            deque(self.catch_up(watch, store), maxlen=0)

    def _usual_outcome(self, watch: Watch) -> float:
        values = self.outcome_history(watch).read(np.array([0]))[0]
        return float(np.nanmean(values)) if np.isfinite(values).any() else 0

    def admit_refused(self, store: Store) -> list[Watch]:
        """Opens the scopes that there is room for by now, and returns their watches."""
        room = max(self._config.limits.scopes - len(self._by_scope), 0)
        admitted = list(self._refused)[:room]
        for scope in admitted:
            self.offer(
                [(at, one) for at in self._refused[scope] if (one := store.table.series[at])]
            )
        return [watch for scope in admitted for watch in self.of_scope(scope)]

    def statuses(self) -> list[SloStatus]:
        refused = [
            SloStatus(slo.name, "no_data", math.nan, {}, 0, scope, "scope_limit", slo.limits)
            for scope in islice(self._refused, _MOST_REFUSED_SHOWN)
            for slo in self._config.slos
        ]
        if not self._by_scope:
            # Until a series opens a scope there is no watch, which must not look like health.
            return [
                SloStatus(slo.name, "no_data", math.nan, {}, 0, None, "no_series", slo.limits)
                for slo in self._config.slos
            ]
        return [*(watch.status() for watch in self), *refused]

    def update(self, number: int, row: Row) -> list[tuple[Watch, JobRequest]]:
        requests = []
        for watch, outcomes in self._outcomes.items():
            if request := watch.update(row):
                requests.append((watch, request))
            outcomes.append(number, np.array([watch.outcome]))
        return requests

    def outcome_history(self, watch: Watch) -> History:
        return self._outcomes[watch].history()

    def forget(self, positions: Ints, now: float) -> None:
        """Lets go of series, of scopes that have none left, and of watches made for an alert."""
        gone = set(positions.tolist())
        self._refused = {scope: own - gone for scope, own in self._refused.items() if own - gone}
        for scope, watches in list(self._by_scope.items()):
            series_sets = [found for watch in watches for found in watch.indicator.series_sets]
            for series_set in series_sets:
                series_set.forget(positions)
            is_gone = self._config.scope_label and not any(found.members for found in series_sets)
            if is_gone and not any(w.incident or w.settled_until > now for w in watches):
                ended = watches
            else:
                ended = [watch for watch in watches if not (watch.judged or watch.incident)]
            for watch in ended:
                del self._outcomes[watch]
            self._by_scope[scope] = [watch for watch in watches if watch not in ended]
            if not self._by_scope[scope]:
                del self._by_scope[scope]
