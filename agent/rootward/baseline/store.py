"""Everything that is held about the series: their table, time, open rows and history."""

import logging
from collections import Counter
from collections.abc import Callable

import numpy as np
from msgspec import Struct

from rootward.baseline.clock import SavedClock, StreamClock
from rootward.baseline.grid import Grid, SavedGrid
from rootward.baseline.ring import Ring, SavedRing
from rootward.baseline.rows import Row, RowBuilder, SavedRows
from rootward.baseline.samples import Samples
from rootward.baseline.series_table import SavedSeries, SeriesTable
from rootward.config.schema import Config
from rootward.model.arrays import Ints
from rootward.model.series import Labels

log = logging.getLogger(__name__)


class SavedStore(Struct, frozen=True):
    step: float
    series: list[SavedSeries | None]
    clock: SavedClock
    grid: SavedGrid
    rows: SavedRows
    ring: SavedRing


class Store:
    def __init__(
        self, config: Config, serves_slo: Callable[[Labels], bool], dropped: Counter[str]
    ) -> None:
        self._step, self._baseline_rows = float(config.step), config.baseline_rows
        self._dropped = dropped
        self.accepted = 0
        self.table = SeriesTable(config, serves_slo)
        self.clock = StreamClock(self._step)
        self.grid = Grid(self._step)
        self.ring = Ring(self._step, self._baseline_rows)
        self._rows = RowBuilder(self._step, dropped)

    @property
    def time(self) -> float | None:
        """The end of the last closed row."""
        return None if self.grid.closed is None else self.grid.closed * self._step

    def accept(self, samples: Samples) -> None:
        admitted = self.clock.admit(samples, self.table.width)
        late = self.grid.add(admitted)
        self._dropped.update(clock_ahead=samples.size - admitted.size, late=late)
        self.accepted += int(np.count_nonzero(~np.isnan(admitted.values)))

    def next_row(self, until: float) -> int | None:
        return self.grid.next_row(until, longest_gap=self._baseline_rows)

    def close(self, number: int) -> Row:
        row = self._rows.build(
            number * self._step, self.grid.close(number), self.table.metric_types
        )
        self.ring.append(number, row.values)
        return row

    def last_row(self) -> Row:
        return self._rows.build(self.time or 0, None, self.table.metric_types)

    def drop_wrong_clocks(self) -> None:
        """Call it now and then, while nothing is left unread and the stream's time moves on."""
        ahead = self.clock.bar_those_ahead()
        if ahead.any():
            limit = self.clock.now + self.clock.horizon
            self._dropped["clock_ahead"] += self.grid.discard(limit, ahead)
            self._warn("have a clock far ahead of the rest", np.flatnonzero(ahead).tolist())

    def tidy(self, now: float) -> Ints:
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
        self._forget(positions)
        return positions

    def _forget(self, positions: Ints) -> None:
        if len(positions):
            self.table.forget(positions.tolist())
            self.ring.forget(positions)
            self.clock.forget(positions)
            self._rows.forget(positions)

    def _warn(self, problem: str, positions: list[int]) -> None:
        names = [series.name[:200] for at in positions[:3] if (series := self.table.series[at])]
        log.warning("%d series %s and are left out, such as %r", len(positions), problem, names)

    def saved(self) -> SavedStore:
        """Shares the ring's blocks, so it costs far less than a copy."""
        parts = self.clock.saved(), self.grid.saved(), self._rows.saved(), self.ring.saved()
        return SavedStore(self._step, self.table.saved(), *parts)

    def restore(self, saved: SavedStore) -> None:
        """Keeps the series that today's config would hold in the same way."""
        self.clock.restore(saved.clock)
        self.grid.restore(saved.grid)
        self._rows.restore(saved.rows)
        self.ring.restore(saved.ring)
        unwanted = self.table.restore(saved.series)
        self.clock.widen(self.table.width)
        self.last_row()
        self.grid.discard(-np.inf, np.isin(np.arange(self.table.width), unwanted))
        self._forget(np.array(unwanted, np.intp))
