"""The recent rows of every series, in blocks that never change once written.

An analysis can therefore hold the whole history, on another thread, without a copy.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from rootward.model.arrays import Floats, Ints, Mask

BLOCK_ROWS = 60


def fits_ring(values: Floats) -> Mask:
    """Whether float32 holds each value, with room for its rates and sums. False for NaN."""
    return np.abs(values) < 1e30


@dataclass(frozen=True)
class Block:
    """Rows in float32, as differences from a level, for only the series that have values."""

    slots: NDArray[np.int32]
    """For each series its line below; -1, the last line, is all gaps."""
    levels: NDArray[np.float32]
    differences: NDArray[np.float32]

    @classmethod
    def of(cls, rows: Sequence[Floats]) -> "Block":
        values = np.full((len(rows), len(rows[-1]) + 1), np.nan)
        for at, row in enumerate(rows):
            values[at, : len(row)] = row
        counts = np.count_nonzero(~np.isnan(values), axis=0)
        present = np.append(np.flatnonzero(counts), -1)
        slots = np.full(len(counts), -1, np.int32)
        slots[present[:-1]] = np.arange(len(present) - 1)
        values = np.ascontiguousarray(values.T[present])
        ordered, lines = np.sort(values), np.arange(len(present))
        low, middle, high = (ordered[lines, counts[present] * n // 4] for n in (1, 2, 3))
        # A level helps a series that stays close to it, but would cost small values their digits.
        levels = np.where(high - low < 1e-3 * abs(middle), middle, 0).astype(np.float32)
        return cls(slots, levels, (values - levels[:, None]).astype(np.float32))

    def read_into(self, out: Floats, positions: Ints) -> None:
        lines = self.slots.take(positions, mode="clip")
        np.add(self.differences[lines], self.levels[lines, None], out=out, dtype=np.float64)

    def without(self, positions: Ints) -> "Block":
        slots = self.slots.copy()
        slots[positions[positions < len(slots)]] = -1
        return replace(self, slots=slots)


@dataclass(frozen=True)
class History:
    """The ring at one moment."""

    times: Floats
    blocks: tuple[Block, ...]
    recent: tuple[Floats, ...]

    def read(self, positions: Ints) -> Floats:
        """A `[series, row]` array."""
        out = np.empty((len(positions), len(self.times)))
        at = 0
        for block in self.blocks:
            rows = block.differences.shape[1]
            block.read_into(out[:, at : at + rows], positions)
            at += rows
        if self.recent:
            self._open_block.read_into(out[:, at:], positions)
        return out

    @cached_property
    def _open_block(self) -> Block:
        return Block.of(self.recent)


class SavedRing(Struct, frozen=True):
    last_row: int
    blocks: list[Block]
    recent: list[Floats]


class Ring:
    def __init__(self, step: float, rows: int) -> None:
        self._step = step
        self._most_blocks = -(-rows // BLOCK_ROWS)
        self._blocks: list[Block] = []
        self._recent: list[Floats] = []
        self._last_row = 0

    def append(self, row: int, values: Floats) -> None:
        """After a leap in the row numbers the ring starts anew."""
        if row != self._last_row + 1:
            self._blocks, self._recent = [], []
        self._last_row = row
        self._recent.append(values)
        if (row + 1) % BLOCK_ROWS == 0:
            self._blocks = [*self._blocks, Block.of(self._recent)][-self._most_blocks :]
            self._recent = []

    def forget(self, positions: Ints) -> None:
        """Frees positions for other series."""
        self._blocks = [block.without(positions) for block in self._blocks]
        self._recent = [
            np.where(np.isin(np.arange(len(row)), positions), np.nan, row) for row in self._recent
        ]

    def __len__(self) -> int:
        return sum(block.differences.shape[1] for block in self._blocks) + len(self._recent)

    def history(self) -> History:
        rows = np.arange(self._last_row - len(self) + 1, self._last_row + 1, dtype=np.float64)
        return History(rows * self._step, tuple(self._blocks), tuple(self._recent))

    def saved(self) -> SavedRing:
        return SavedRing(self._last_row, list(self._blocks), list(self._recent))

    def restore(self, saved: SavedRing) -> None:
        self._last_row, self._recent = saved.last_row, saved.recent
        self._blocks = saved.blocks[-self._most_blocks :]
