"""When an incident began.

Each row is scored by how much likelier it is under some kind of change than under the rows before
it, and the run of rows with the greatest total is the incident (Page's CUSUM, looking back).
Nobody knows yet where the normal rows end, so several cuts are tried.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rootward.arrays import Floats
from rootward.baseline.window import Window

MIN_BASELINE = 8
LOCAL_BASELINE = 60
TAIL = 4.0
"""Degrees of freedom of the Student's t that rows follow: metrics are spiky."""
PAST = 4
EVIDENCE_AT_ALERT = 3.0
EVIDENCE_UNPROMPTED = 8.0

_SHIFTS = np.array([1.0, 3.0, 10.0, 30.0, 100.0, 1000.0])
# The kinds of change, in spreads of the baseline: rises, falls, and wider swings about the level.
_CENTRES = np.concatenate([_SHIFTS, -_SHIFTS, [0.0, 0.0]])[:, None]
_WIDTHS = np.concatenate([np.tile(np.maximum(1.0, _SHIFTS / 2), 2), [3.0, 10.0]])[:, None]


class Run(NamedTuple):
    evidence: float
    """A log likelihood ratio, counting only independent rows."""
    start: int
    stop: int


def find_onset(window: Window, outcome: int, alert: float | None) -> int | None:
    """The row at which the incident began, or None if the outcome shows no change.

    `alert` is the time at which a detector fired. Without one the incident may lie anywhere.
    """
    values = window.read(np.array([outcome]))[0]
    earliest, stop = 0, len(values)
    if alert is not None:
        stop = int(np.searchsorted(window.times, alert, side="right"))
        earlier = np.flatnonzero(~window.normal[: max(stop - 1, 0)])
        earliest = int(earlier[-1]) + 1 if len(earlier) else 0
    usable = np.isfinite(values) & window.normal
    usable[earliest:stop] |= np.isfinite(values[earliest:stop]) & (alert is not None)
    rows = np.flatnonzero(usable[:stop])
    first = max(int(np.searchsorted(rows, earliest)), MIN_BASELINE)
    values = values[rows]
    if first >= len(values) or values.min() == values.max():
        return None
    values = values / np.abs(values).max()
    run = _incident(values, first, prompted=alert is not None)
    return None if run is None else int(rows[_refine(values[: run.stop], run.start, first)])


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

    def spread(self, values: Floats) -> float:
        middle, upper = np.quantile(self._distances, [0.5, 0.9])
        if upper == 0:
            return max(1e-3 * float(np.abs(values - self.level).max()), 1e-15)
        return float(max(middle / 0.74, upper / 2.13, 1e-15))

    def running_gain(self, values: Floats) -> Floats:
        """`[kind of change, row + 1]`: the log likelihood ratio of the rows so far."""
        scores = (values - self.level) / self.spread(values)
        gain = _log_density((scores - _CENTRES) / _WIDTHS) - np.log(_WIDTHS) - _log_density(scores)
        # What the baseline has shown itself is only as surprising as it was rare there.
        count = len(self._distances)
        as_far = count - np.searchsorted(self._distances, np.abs(values - self.level))
        ceiling = np.where(as_far > 0, np.log(count / np.maximum(as_far, 1)), np.inf)
        return np.pad(np.minimum(gain, ceiling).cumsum(axis=1), ((0, 0), (1, 0)))


def _incident(values: Floats, first: int, prompted: bool) -> Run | None:
    """The most convincing run that starts at `first` or later. One that is still going is best."""
    ongoing, ended = [], []
    for cut in _cuts(first, len(values)):
        baseline, later = _Baseline(values[:cut], len(values) - cut), values[cut:]
        totals = baseline.running_gain(later)
        rises = totals - np.minimum.accumulate(totals, axis=1)
        kind, stop = np.unravel_index(np.argmax(rises[:, 1:]), rises[:, 1:].shape)
        ended.append(_run(baseline, later, totals[kind, : stop + 2]))
        ongoing.append(_run(baseline, later, totals[np.argmax(rises[:, -1])]))
    best, past = max(ongoing), max(ended)
    needed = EVIDENCE_AT_ALERT if prompted else EVIDENCE_UNPROMPTED
    if prompted and best.evidence >= needed:
        return best
    # A run that may end anywhere has many more chances to arise by luck.
    if len(values) - past.stop > past.stop - past.start:
        past = past._replace(evidence=past.evidence / PAST - np.log(len(values)))
    best = max(best, past)
    return best if best.evidence >= needed else None


def _cuts(first: int, count: int) -> Iterator[int]:
    """Where the baseline might end, closer together towards the last row."""
    remaining = count - first
    while remaining:
        yield count - remaining
        remaining = max(remaining // 2, remaining - max(count - remaining, count // 8))


def _log_density(scores: Floats) -> Floats:
    return -(TAIL + 1) / 2 * np.log1p(scores**2 / TAIL)


def _run(baseline: _Baseline, later: Floats, total: Floats) -> Run:
    """The best run among the `later` rows that ends where their running gain `total` does."""
    start, stop, cut = int(np.argmin(total[:-1])), len(total) - 1, len(baseline.deviations)
    spread = baseline.spread(later)
    memory = max(
        _memory(np.arcsinh(part / spread))
        for part in (baseline.deviations, later[start:stop] - baseline.level)
    )
    gain = float(total[stop] - total[start]) / min(memory, stop - start)
    # However long the run, it can be no surer than the baseline that it is compared with.
    return Run(gain * cut / (cut + stop - start), cut + start, cut + stop)


def _memory(values: Floats) -> float:
    """How many rows in a row are worth one independent row. A slow drift is worth very few."""
    power = np.abs(np.fft.rfft(values - values.mean(), 2 << len(values).bit_length())) ** 2
    covariance = np.fft.irfft(power)[: len(values)]
    if covariance[0] < 1e-12:
        return 1.0
    return max(1.0, float(2 * covariance[: np.argmax(covariance <= 0)].sum() / covariance[0] - 1))


def _refine(values: Floats, start: int, first: int) -> int:
    """Places the start again, now that all the rows before it can serve as the baseline."""
    for _ in range(3):
        length = len(values) - start
        cut = max(first, start - max(length, LOCAL_BASELINE // 2))
        totals = _Baseline(values[:start], length).running_gain(values[cut:])
        start = cut + int(np.argmax((totals[:, -1:] - totals[:, :-1]).max(axis=0)))
    return start
