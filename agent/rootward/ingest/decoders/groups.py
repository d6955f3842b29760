"""Finds all the series of a histogram or summary with one look-up."""

from collections.abc import Callable, Hashable, Sequence
from operator import itemgetter
from typing import Any

from rootward.baseline.series_table import Refusal, SeriesTable

_FIRST_SWEEP = 10_000


class Groups:
    """The table gives a forgotten series' position to another, so each use checks who is there."""

    def __init__(self, table: SeriesTable, series_limit: int) -> None:
        self._table, self._most = table, 2 * series_limit
        self._groups: dict[Hashable, tuple[Any, list[int], Callable[[Any], Any], Any]] = {}
        self._size, self._sweep_at = 0, _FIRST_SWEEP

    def positions(self, key: Hashable, parts: Sequence[object]) -> list[int] | None:
        if group := self._groups.get(key):
            known_parts, positions, occupants, expected = group
            if (known_parts is parts or known_parts == parts) and occupants(
                self._table.series
            ) == expected:
                return positions
        return None

    def remember(self, key: Hashable, parts: Sequence[object], positions: list[int]) -> None:
        if Refusal.SERIES_LIMIT in positions or Refusal.LABEL_LIMIT in positions:
            return
        if self._size > self._sweep_at:
            self._sweep()
        held = [position for position in positions if position >= 0]
        occupants = itemgetter(*held) if held else itemgetter(slice(0))
        self._groups[key] = (parts, positions, occupants, occupants(self._table.series))
        self._size += len(positions)

    def _sweep(self) -> None:
        groups = self._groups.items()
        self._groups = {key: group for key, group in groups if self.positions(key, group[0])}
        self._size = sum(len(group[1]) for group in self._groups.values())
        if self._size > self._most:
            self._groups, self._size = {}, 0
        self._sweep_at = max(2 * self._size, _FIRST_SWEEP)
