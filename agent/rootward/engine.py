"""Samples in, incidents out. No I/O and no clock, so a replay does what the live agent did."""

import logging
from collections import Counter

import numpy as np

from rootward.baseline.clock import StreamClock
from rootward.baseline.grid import Grid
from rootward.baseline.ring import BLOCK_ROWS, Ring
from rootward.baseline.rows import RowBuilder
from rootward.baseline.samples import Samples
from rootward.baseline.series_table import SeriesTable
from rootward.config.schema import Config
from rootward.detect.watch import Incident, Watch
from rootward.jobs import Job, Refresh, Resolve, Review, Scene

log = logging.getLogger(__name__)

_REFRESH_ROWS = 2 * BLOCK_ROWS


class Engine:
    def __init__(self, config: Config) -> None:
        self._step, self._baseline_rows = float(config.step), config.baseline_rows
        self.accepted = 0
        self.dropped: Counter[str] = Counter()
        self.watches = [Watch(slo, config) for slo in config.slos]
        self._selections = [found for w in self.watches for found in w.indicator.selections]
        self.table = SeriesTable(
            config, lambda labels: any(found.wants(labels) for found in self._selections)
        )
        self.clock = StreamClock(self._step)
        self.grid = Grid(self._step)
        self.ring = Ring(self._step, self._baseline_rows)
        self._rows = RowBuilder(self._step, self.dropped)

    def accept(self, samples: Samples) -> None:
        """Takes samples in any order. They count once their row closes."""
        admitted = self.clock.admit(samples, self.table.width)
        late = self.grid.add(admitted)
        self.dropped.update(clock_ahead=samples.size - admitted.size, late=late)
        self.accepted += int(np.count_nonzero(~np.isnan(admitted.values)))
        if added := self.table.take_added():
            for selection in self._selections:
                selection.offer(added)

    def close_row(self, until: float) -> list[Job] | None:
        """Closes the next row and returns the work that it calls for; None if no row is due."""
        number = self.grid.next_row(until, longest_gap=self._baseline_rows)
        if number is None:
            return None
        if self.grid.closed not in (None, number - 1):
            for watch in self.watches:
                watch.indicator.reset()
        row = self._rows.build(number * self._step, self.grid.close(number), self.table.meanings)
        asked = [watch.update(row) for watch in self.watches]
        outcomes = [watch.outcome for watch in self.watches]
        if self.ring.append(number, np.concatenate([outcomes, row.values])):
            self._tidy(row.time)

        refresh_due = (number + 1) % _REFRESH_ROWS == 0
        if not refresh_due and not any(asked):
            return []
        scene = self.scene()
        jobs: list[Job] = [
            self._review(at, ask[1], scene) if ask[0] == "review" else Resolve(ask[1], row.time)
            for at, ask in enumerate(asked)
            if ask
        ]
        return [*jobs, Refresh(scene)] if refresh_due else jobs

    def scene(self) -> Scene:
        outcomes = [watch.outcome_series() for watch in self.watches]
        return Scene(self.ring.history(), (*outcomes, *self.table.series), len(outcomes))

    def _review(self, outcome: int, incident: Incident, scene: Scene) -> Review:
        sources = self.watches[outcome].indicator.sources
        # An SLO over many services or pods is explained by the one among them that went wrong.
        if len({(series.service, series.pod) for series in sources.values()}) > 1:
            sources = {}
        return Review(incident, scene, outcome, frozenset(scene.outcomes + at for at in sources))

    def drop_wrong_clocks(self) -> None:
        """Call it now and then, while nothing is left unread and the stream's time moves on."""
        ahead = self.clock.bar_those_ahead()
        if ahead.any():
            limit = self.clock.now + self.clock.horizon
            self.dropped["clock_ahead"] += self.grid.discard(limit, ahead)
            self._warn("have a clock far ahead of the rest", np.flatnonzero(ahead).tolist())

    def _tidy(self, now: float) -> None:
        """Forgets the series that have left the ring; sooner if they are junk or room is short."""
        if self._rows.conflicting:
            self._warn("seem to have two writers each", sorted(self._rows.conflicting))
            self._rows.conflicting.clear()
        self.clock.widen(self.table.width)
        silent_for = now - self.clock.latest
        expendable = self.clock.one_off | self.table.is_crowded
        gone = (silent_for > self._baseline_rows * self._step) | (
            expendable & (silent_for > self.clock.horizon)
        )
        positions = np.array([at for at in np.flatnonzero(gone) if self.table.series[at]], np.intp)
        if len(positions):
            self.table.forget(positions.tolist())
            self.ring.forget(positions + len(self.watches))
            self.clock.forget(positions)
            self._rows.forget(positions)
            for selection in self._selections:
                selection.forget(positions)

    def _warn(self, problem: str, positions: list[int]) -> None:
        names = [series.name[:200] for at in positions[:3] if (series := self.table.series[at])]
        log.warning("%d series %s and are left out, such as %r", len(positions), problem, names)
