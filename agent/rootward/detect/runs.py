"""Runs of rows in which one series left its baseline.

Each row is scored by how much likelier it is under some kind of change than under the rows before
it, and a run is the stretch with the greatest total (Page's CUSUM, looking back). Nobody knows
yet where the normal rows end, so several cuts are tried.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rootward.model.arrays import Floats

LOCAL_BASELINE = 60
TAIL = 4.0
"""Degrees of freedom of the Student's t that rows follow: metrics are spiky."""

INTERMITTENT = 0.25
"""The share of rows that an intermittent fault is taken to touch."""

_SHIFTS = np.array([1.0, 3.0, 10.0, 30.0, 100.0, 1000.0])
# The kinds of change, in spreads of the baseline: rises, falls, and wider swings about the level.
_CENTRES = np.concatenate([_SHIFTS, -_SHIFTS, np.zeros(3)])[:, None]
_WIDTHS = np.concatenate([np.tile(np.maximum(1.0, _SHIFTS / 2), 2), [1.7, 3.0, 10.0]])[:, None]
_FAR = np.abs(_CENTRES[:, 0]) >= 10


class Run(NamedTuple):
    evidence: float
    """A log likelihood ratio, counting only independent rows."""
    start: int
    stop: int
    height: float
    """How far its rows lie from the level before it."""


class _Baseline:
    """The rows before a cut, as a yardstick for the rows after it.

    A slow cycle moves the level but is not noise, so rows are measured from their own stretch's
    median. The further ahead the yardstick must serve, the longer the stretches.
    """

    def __init__(self, values: Floats, horizon: int) -> None:
        stretches = np.array_split(values, max(1, len(values) // max(LOCAL_BASELINE, 2 * horizon)))
        levels = [np.median(stretch) for stretch in stretches]
        self.level = float(levels[-1])
        self.deviations = np.concatenate([s - m for s, m in zip(stretches, levels, strict=True)])
        self._distances = np.sort(np.abs(self.deviations))
        self._spread = max(_spread(self._distances), _spread(np.abs(stretches[-1] - self.level)))

    def spread(self, values: Floats) -> float:
        """A flat baseline has no spread of its own, and borrows a scale from the later rows."""
        return max(self._spread or 1e-3 * float(np.abs(values - self.level).max()), 1e-15)

    def running_gain(self, values: Floats) -> Floats:
        """`[kind of change, row + 1]`: the log likelihood ratio of the rows so far."""
        scores = (values - self.level) / self.spread(values)
        gain = _log_density((scores - _CENTRES) / _WIDTHS) - np.log(_WIDTHS) - _log_density(scores)
        # What the baseline has shown itself is only as surprising as it was rare there.
        count, distances = len(self._distances), np.abs(values - self.level)
        as_far = count - np.searchsorted(self._distances, distances)
        beyond = np.maximum(distances / max(self._distances[-1], 1e-15), 1)
        gain = np.minimum(gain, np.log(count / np.maximum(as_far, 1)) + TAIL * np.log(beyond))
        # Errors at low traffic touch only some rows. The cap keeps an old spike from joining in.
        some = np.log1p(INTERMITTENT * np.expm1(np.minimum(gain[_FAR].max(axis=0), 5)))
        return np.pad(np.vstack([gain, some]).cumsum(axis=1), ((0, 0), (1, 0)))


def find_runs(values: Floats, first: int) -> tuple[list[Run], list[Run]]:
    """For each cut from row `first` on: the best run up to the last row, and the best of all."""
    ongoing, anywhere = [], []
    for cut in cuts(first, len(values)):
        baseline, later = _Baseline(values[:cut], len(values) - cut), values[cut:]
        totals = baseline.running_gain(later)
        rises = totals - np.minimum.accumulate(totals, axis=1)
        kind, stop = np.unravel_index(np.argmax(rises[:, 1:]), rises[:, 1:].shape)
        anywhere.append(_run(baseline, later, totals[kind, : stop + 2]))
        ongoing.append(_run(baseline, later, totals[np.argmax(rises[:, -1])]))
    return ongoing, anywhere


def cuts(first: int, count: int) -> Iterator[int]:
    """Where the baseline might end, closer together towards the last row."""
    remaining = count - first
    while remaining:
        yield count - remaining
        remaining = max(remaining // 2, remaining - max(count - remaining, count // 8))


def _spread(distances: Floats) -> float:
    """The scale of the t distribution with this median or, if wider, this 90th percentile."""
    return float((np.quantile(distances, [0.5, 0.9]) / [0.74, 2.13]).max())


def _log_density(scores: Floats) -> Floats:
    return -(TAIL + 1) / 2 * np.log1p(scores**2 / TAIL)


def _run(baseline: _Baseline, later: Floats, total: Floats) -> Run:
    """The best run among the `later` rows that ends where their running gain `total` does."""
    start, stop, cut = int(np.argmin(total[:-1])), len(total) - 1, len(baseline.deviations)
    spread = baseline.spread(later)
    memory = max(
        memory_of(np.arcsinh(part / spread))
        for part in (baseline.deviations, later[start:stop] - baseline.level)
    )
    gain = float(total[stop] - total[start]) / min(memory, stop - start)
    # However long the run, it can be no surer than the baseline that it is compared with.
    evidence = gain * cut / (cut + stop - start)
    height = float(np.abs(later[start:stop] - baseline.level).mean())
    return Run(evidence, cut + start, cut + stop, height)


def memory_of(values: Floats) -> float:
    """How many rows in a row are worth one independent row. A slow drift is worth very few."""
    power = np.abs(np.fft.rfft(values - values.mean(), 2 << len(values).bit_length())) ** 2
    covariance = np.fft.irfft(power)[: len(values)]
    if covariance[0] < 1e-12:
        return 1.0
    return max(1.0, float(2 * covariance[: np.argmax(covariance <= 0)].sum() / covariance[0] - 1))


def place_start(values: Floats, start: int, first: int) -> int:
    """Places the start again, now that all the rows before it can serve as the baseline."""
    for _ in range(3):
        length = len(values) - start
        cut = max(first, start - max(length, LOCAL_BASELINE // 2))
        totals = _Baseline(values[:start], length).running_gain(values[cut:])
        start = cut + int(np.argmax((totals[:, -1:] - totals[:, :-1]).max(axis=0)))
    return start
