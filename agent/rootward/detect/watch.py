"""Follows one SLO in one scope, and says when its incident needs a look."""

import logging
import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from rootward.baseline.realignment import Move
from rootward.baseline.rows import Row
from rootward.config.schema import Config, Slo
from rootward.detect.confirmation import Confirmation
from rootward.detect.incident import IncidentTracker
from rootward.detect.indicators import indicator_for
from rootward.detect.indicators.base import SavedIndicator
from rootward.model.alert import Alert
from rootward.model.arrays import Ints
from rootward.model.series import UNIT, MetricType, Series, Signal
from rootward.model.status import WHY_UNJUDGED, SloStatus, Unjudged
from rootward.topology.kinds import signal_of

log = logging.getLogger(__name__)

RECHECK_SECONDS = 60


class Incident(Struct, frozen=True):
    id: str
    slo: str
    scope: str | None
    opened: float
    alerts: tuple[Alert, ...] = ()


class JobRequest(NamedTuple):
    action: Literal["review", "recheck", "follow", "amend", "resolve"]
    incident: Incident


class SavedWatch(Struct, frozen=True):
    slo: str
    scope: str | None
    incident: Incident | None
    firing: bool
    streak: int = 0
    blind: int = 0
    next_review: int = 0
    settled_until: float = -math.inf
    """Rows up to this time were judged elsewhere, and only fill the detector's windows."""
    indicator: SavedIndicator | None = None
    past: tuple[tuple[float, float], ...] = ()
    awaited: int | None = None
    reviewed_at: float = -math.inf


class Watch:
    """An incident is open while the detector fires or an outside alert does."""

    def __init__(self, slo: Slo, scope: str | None, config: Config, *, judged: bool = True) -> None:
        self.slo, self.scope, self.judged = slo, scope, judged
        self._step = float(config.step)
        self.indicator = indicator_for(slo, self._step)
        self.incident: Incident | None = None
        self.outcome = math.nan
        self._data_time: float | None = None
        self._tracker = IncidentTracker(self._step, slo.lasting, config.recovery)
        # Later still, the rows before the incident would be leaving the ring.
        self._last_review = config.baseline_rows // 4
        self._next_review = 0
        self.settled_until = -math.inf
        self._confirmation = Confirmation()
        self._past: list[tuple[float, float]] = []
        """The times of its recent incidents, which late samples must not open a second time."""
        self._recovery, self._memory = config.recovery, config.baseline_rows * self._step
        self.reviewed_at = self.hurt_at = -math.inf
        self._has_data = self._hurting = self.ever_had_data = self._has_told_type = False

    def recall(self, row: Row) -> None:
        """Takes in a row without acting on it."""
        breached, _ = self._measure(row)
        if self.judged:
            self._tracker.count(breached)

    def _measure(self, row: Row) -> tuple[bool | None, bool]:
        """Whether the row is a breach, and whether a second sample has said the same."""
        self.outcome, breached, self._hurting = self.indicator.measure(row)
        self._has_data = breached is not None
        if self.indicator.is_observed(row):
            self._data_time = row.time
        if self.indicator.unjudged == "wrong_type" and not self._has_told_type:
            # A replay shows no status, and this has values that would pass for health.
            self._has_told_type = True
            log.warning("the SLO %r can't be judged: %s", self.slo.name, WHY_UNJUDGED["wrong_type"])
        self.ever_had_data |= not math.isnan(self.outcome)
        self.hurt_at = row.time if self._hurting else self.hurt_at
        begins_run = breached not in (None, self._tracker.firing) and not self._tracker.streak
        sets = self.indicator.series_sets
        positions = next((found for found in sets if found.members), sets[0]).positions
        return breached, self._confirmation.update(row, positions, begins_run=begins_run)

    def update(self, row: Row) -> JobRequest | None:
        breached, confirmed = self._measure(row)
        if self._is_settled(row.time):
            self._tracker.streak = 0
            return None
        if self.judged:
            self._tracker.update(breached, confirmed=confirmed)
        if self.incident is None:
            return self._open(row.time, row.time) if self._tracker.firing else None
        if not self._tracker.firing and not self.incident.alerts:
            return self._resolve(self.incident, row.time)
        age = round((row.time - self.incident.opened) / self._step)
        is_due = row.time > self.reviewed_at and age % math.ceil(RECHECK_SECONDS / self._step) == 0
        if self._tracker.firing and not self._hurting:
            return JobRequest("follow", self.incident) if is_due else None
        if self._next_review <= age and (age <= self._last_review or not self._next_review):
            # Evidence grows fastest at first, so look again each time the incident doubles in age.
            self._next_review, self.reviewed_at = max(2 * age, 1), row.time
            return JobRequest("review", self.incident)
        return JobRequest("recheck", self.incident) if is_due else None

    def _is_settled(self, time: float) -> bool:
        if time <= self.settled_until or (self.incident and time < self.incident.opened):
            return True
        return any(opened - self._recovery <= time <= ended for opened, ended in self._past)

    def move(self, move: Move, now: float) -> None:
        """Follows the history to other times. An incident keeps its id."""

        def moved(time: float) -> float:
            return min(move.of(time), now)

        self._past = [(moved(opened), moved(ended)) for opened, ended in self._past]
        self.settled_until, self.reviewed_at = moved(self.settled_until), moved(self.reviewed_at)
        if self.incident:
            self.incident = replace(self.incident, opened=moved(self.incident.opened))

    def set_alerts(self, alerts: Sequence[Alert], now: float, *, lapsed: bool) -> JobRequest | None:
        """Takes all that fire now. With `lapsed`, the others fell silent and were not resolved."""
        if (before := self.incident) is None:
            return self._open(min(a.started for a in alerts), now, (*alerts,)) if alerts else None
        self.incident = replace(before, alerts=tuple(alerts))
        if [alert.labels for alert in alerts] == [alert.labels for alert in before.alerts]:
            return None
        if alerts or (self._tracker.firing and (lapsed or not self._tracker.streak)):
            return JobRequest("amend", self.incident)
        # The alerts have ended and the latest rows agree, so there is no need to wait any longer.
        self._tracker.firing, self._tracker.streak = False, 0
        # Lapsed alerts stay in the last verdict, which tells that end from a recovery.
        return self._resolve(before if lapsed else self.incident, now)

    def _open(self, began: float, now: float, alerts: tuple[Alert, ...] = ()) -> JobRequest:
        name = "-".join(filter(None, (self.slo.name, self.scope, str(int(began)))))
        self.incident = Incident(name, self.slo.name, self.scope, min(began, now), alerts)
        self._next_review = max(2 * round((now - self.incident.opened) / self._step), 1)
        self.reviewed_at = now
        return JobRequest("review", self.incident)

    def _resolve(self, incident: Incident, now: float) -> JobRequest:
        recent = [span for span in self._past if span[1] > now - self._memory]
        self.incident, self._past = None, [*recent, (incident.opened, now)]
        return JobRequest("resolve", incident)

    @property
    def positions(self) -> Ints:
        return np.concatenate([found.positions for found in self.indicator.series_sets])

    @property
    def matched(self) -> int:
        return sum(len(series_set.members) for series_set in self.indicator.series_sets)

    @property
    def services(self) -> set[str]:
        members = (found.members.values() for found in self.indicator.series_sets)
        return {series.service for series in next(filter(None, members), ())}

    def outcome_series(self) -> Series:
        indicator, services = self.indicator, self.services
        source = min(indicator.sources.values(), key=lambda series: series.name, default=None)
        unit = source.labels.get(UNIT) if source and not indicator.kind else None
        # The name alone, such as `requests_total`, would not say that a selector picks failures.
        is_failures = {*map(signal_of, indicator.sources.values())} == {Signal.ERRORS}
        return Series(
            name=f"slo:{self.slo.name}",
            service=services.pop() if len(services) == 1 else self.slo.name,
            metric=indicator.metric,
            labels={UNIT: unit} if unit else {},
            kind=indicator.kind or ("errors" if is_failures else source.kind if source else None),
            metric_type=MetricType.COUNTER if indicator.per_second else MetricType.GAUGE,
        )

    def status(self) -> SloStatus:
        phase = self._tracker.phase if self._has_data else "no_data"
        return SloStatus(
            self.slo.name,
            "firing" if self.incident else phase,
            self.outcome,
            self.indicator.burn_rates(),
            self.matched,
            self.scope,
            None if self._has_data else self._why_unjudged(),
            self.slo.limits,
            self._data_time,
        )

    def _why_unjudged(self) -> Unjudged:
        if not self.matched:
            return "no_series"
        return self.indicator.unjudged or "no_samples"

    def saved(self) -> SavedWatch:
        tracker = self._tracker
        return SavedWatch(
            self.slo.name,
            self.scope,
            self.incident,
            tracker.firing,
            tracker.streak,
            tracker.blind,
            self._next_review,
            self.settled_until,
            self.indicator.saved(),
            tuple(self._past),
            self._confirmation.awaited,
            self.reviewed_at,
        )

    def restore(self, saved: SavedWatch) -> None:
        tracker = self._tracker
        tracker.firing, tracker.streak, tracker.blind = saved.firing, saved.streak, saved.blind
        self.incident, self._next_review = saved.incident, saved.next_review
        self.settled_until, self._past = saved.settled_until, list(saved.past)
        self._confirmation.awaited, self.reviewed_at = saved.awaited, saved.reviewed_at
        if saved.indicator is not None:
            self.indicator.restore(saved.indicator)
