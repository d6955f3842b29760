"""Follows one SLO row by row, and says when its incident needs a look."""

import math
from dataclasses import dataclass
from typing import Literal

from rootward.baseline.rows import Row
from rootward.config.schema import Config, Slo
from rootward.detect.incident import IncidentTracker
from rootward.detect.indicators import indicator_for
from rootward.series import Meaning, Series
from rootward.status import SloStatus


@dataclass(frozen=True)
class Incident:
    id: str
    slo: str
    opened: float


class Watch:
    def __init__(self, slo: Slo, config: Config) -> None:
        step = float(config.step)
        self.name = slo.name
        self.indicator = indicator_for(slo, step)
        self.incident: Incident | None = None
        self.outcome = math.nan
        self._tracker = IncidentTracker(step, slo.lasting, config.recovery)
        self._step = step
        # Later still, the rows before the incident would be leaving the ring.
        self._last_review = config.baseline_rows // 4
        self._next_review = 0
        self._has_data = self.ever_had_data = False

    def update(self, row: Row) -> tuple[Literal["review", "resolve"], Incident] | None:
        self.outcome, reading, hurting = self.indicator.measure(row)
        self._has_data = reading.breached is not None
        self.ever_had_data |= not math.isnan(self.outcome)
        change = self._tracker.update(reading.breached)
        if change == "opened":
            self.incident = Incident(f"{self.name}-{int(row.time)}", self.name, row.time)
            self._next_review = 2
            return "review", self.incident
        if self.incident is None:
            return None
        if change == "resolved":
            ended, self.incident = self.incident, None
            return "resolve", ended
        age = round((row.time - self.incident.opened) / self._step)
        if hurting and self._next_review <= age <= self._last_review:
            # Evidence grows fastest at first, so look again each time the incident doubles in age.
            self._next_review = 2 * age
            return "review", self.incident
        return None

    def outcome_series(self) -> Series:
        indicator = self.indicator
        members = (found.members.values() for found in indicator.selections)
        services = {series.service for series in next(filter(None, members), ())}
        return Series(
            name=f"slo:{self.name}",
            service=services.pop() if len(services) == 1 else self.name,
            metric=indicator.metric,
            kind=indicator.kind or next((s.kind for s in indicator.sources.values()), None),
            meaning=Meaning.COUNTER if indicator.per_second else Meaning.GAUGE,
        )

    def status(self) -> SloStatus:
        phase = self._tracker.phase
        return SloStatus(
            self.name,
            phase if self._has_data or phase == "firing" else "no_data",
            self.outcome,
            self.indicator.burn_rates(),
            sum(len(selection.members) for selection in self.indicator.selections),
        )
