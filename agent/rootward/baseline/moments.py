"""Count, mean and co-moments of many series, in blocks that merge."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial, reduce

import numpy as np

from rootward.model.arrays import Floats, Ints


@dataclass(frozen=True)
class Moments:
    """The first two moments of some variables over `count` rows.

    The mean is held as one of the rows plus an offset, so that noise on a level of 1e12 keeps its
    digits and a flat stretch has a spread of exactly zero. There is no subtraction: taking a
    fault's rows out again would cancel the digits that the baseline needs.
    """

    count: int
    origin: Floats
    offset: Floats
    comoments: Floats
    """Sums of products of deviations from the mean."""

    @classmethod
    def of(cls, values: Floats) -> "Moments":
        """The moments of a `[variable, row]` array. A variable with a gap gets NaN."""
        origin, offset, deviations = _centre(values)
        return cls(values.shape[1], origin, offset, deviations @ deviations.T)

    @property
    def mean(self) -> Floats:
        return self.origin + self.offset

    @property
    def covariance(self) -> Floats:
        return self.comoments / self.count

    def merge(self, other: "Moments") -> "Moments":
        """The moments of both sets of rows together."""
        count = self.count + other.count
        gap = (other.origin - self.origin) + (other.offset - self.offset)
        comoments = np.outer(gap, gap * (self.count * other.count / count))
        comoments += self.comoments
        comoments += other.comoments
        return Moments(count, self.origin, self.offset + gap * (other.count / count), comoments)


@dataclass(frozen=True)
class MomentBlock:
    """The moments of `with_lags` for the named series, over the rows from `first` to `last`."""

    first: float
    last: float
    names: tuple[str, ...]
    moments: Moments

    def moments_for(self, names: Sequence[str], lagged: Floats) -> Moments:
        """The moments of `lagged`, which covers this block's rows, computing only what is new.

        It holds the named series, and perhaps their lags.
        """
        position = {name: i for i, name in enumerate(self.names)}
        found = np.array([position.get(name, -1) for name in names], np.intp)
        source = np.concatenate([found, np.where(found < 0, -1, found + len(self.names))])
        source = source[: len(lagged)]
        origin, offset, deviations = _centre(lagged)
        # A series whose gaps were filled, or whose name was reused, no longer has the stored mean.
        kept = (
            (source >= 0)
            & (self.moments.origin[source] == origin)
            & np.isclose(self.moments.offset[source], offset, rtol=1e-9, atol=0)
        )
        comoments = self.moments.comoments[np.ix_(source, source)]
        fresh = deviations[~kept] @ deviations.T
        comoments[~kept] = fresh
        comoments[:, ~kept] = fresh.T
        return Moments(lagged.shape[1], origin, offset, comoments)


@dataclass(frozen=True)
class StoredMoments:
    """The working set's blocks at one time. Nothing in it changes afterwards."""

    blocks: tuple[MomentBlock, ...] = ()

    def over(
        self, names: Sequence[str], values: Floats, times: Floats, rows: Ints, lagged: bool = True
    ) -> Moments:
        """The moments of `with_lags(values, rows)`, from the blocks that lie wholly in `rows`."""
        row_times, read = times[rows], with_lags if lagged else partial(np.take, axis=1)
        left = np.ones(len(rows), bool)
        parts = []
        for block in self.blocks:
            inside = (row_times >= block.first) & (row_times <= block.last)
            if inside.sum() == block.moments.count:
                parts.append(block.moments_for(names, read(values, rows[inside])))
                left &= ~inside
        if left.any():
            parts.append(Moments.of(read(values, rows[left])))
        return reduce(Moments.merge, parts)


def with_lags(values: Floats, rows: Ints) -> Floats:
    """Every series at `rows`, followed by every series one row earlier."""
    return np.concatenate([values.take(rows, axis=1), values.take(rows - 1, axis=1)])


def _centre(values: Floats) -> tuple[Floats, Floats, Floats]:
    origin = values[:, 0].copy()
    deviations = values - origin[:, None]
    offset = deviations.mean(axis=1)
    deviations -= offset[:, None]
    return origin, offset, deviations
