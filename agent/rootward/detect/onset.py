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


def _incident(values: Floats, first: int, prompted: bool) -> Run | None:
    """The most convincing run that starts at `first` or later. One that is still going is best."""
    ongoing, ended = [], []
    for cut in _cuts(first, len(values)):
        totals = _running_gain(values[cut:], values[:cut])
        lowest = np.minimum.accumulate(totals, axis=1)
        for total, low in zip(totals, lowest, strict=True):
            ongoing.append(_run(values, total, cut, len(total) - 1))
            ended.append(_run(values, total, cut, max(int(np.argmax(total - low)), 1)))
    best, past = max(ongoing), max(ended)
    needed = EVIDENCE_AT_ALERT if prompted else EVIDENCE_UNPROMPTED
    if prompted and best.evidence >= needed:
        return best
    # A run that may end anywhere has many more chances to arise by luck.
    best = max(best, past._replace(evidence=past.evidence / 2 - np.log(len(values))))
    return best if best.evidence >= needed else None


def _cuts(first: int, count: int) -> Iterator[int]:
    """Where the baseline might end, closer together towards the last row."""
    remaining = count - first
    while remaining:
        yield count - remaining
        remaining = max(remaining // 2, remaining - max(count - remaining, count // 8))


def _running_gain(values: Floats, baseline: Floats) -> Floats:
    """`[kind of change, row + 1]`: the log likelihood ratio of the rows so far."""
    level = np.median(baseline)
    usual = np.sort(np.abs(baseline - level))
    distance = np.abs(values - level)
    middle, upper = np.quantile(usual, [0.5, 0.9])
    spread = max(middle / 0.74, upper / 2.13, 1e-3 * distance.max(), 1e-15)
    scores = (values - level) / spread
    gain = _log_density((scores - _CENTRES) / _WIDTHS) - np.log(_WIDTHS) - _log_density(scores)
    # What the baseline has shown itself is only as surprising as it was rare there.
    as_far = len(usual) - np.searchsorted(usual, distance)
    ceiling = np.where(as_far > 0, np.log(len(usual) / np.maximum(as_far, 1)), np.inf)
    return np.pad(np.minimum(gain, ceiling).cumsum(axis=1), ((0, 0), (1, 0)))


def _log_density(scores: Floats) -> Floats:
    return -(TAIL + 1) / 2 * np.log1p(scores**2 / TAIL)


def _run(values: Floats, total: Floats, cut: int, stop: int) -> Run:
    """The best run that ends `stop` rows after the cut."""
    start = int(np.argmin(total[:stop]))
    gain = float(total[stop] - total[start])
    start, stop = cut + start, cut + stop
    if gain > 0:
        gain /= min(_memory(values[:start], values[start:stop]), stop - start)
        # However long the run, it can be no surer than the baseline that it is compared with.
        gain *= cut / (cut + stop - start)
    return Run(gain, start, stop)


def _memory(before: Floats, during: Floats) -> float:
    """How many rows in a row are worth one independent row. A slow drift is worth very few."""
    residual = np.concatenate([part - part.mean() for part in (before, during)])
    power = np.abs(np.fft.rfft(residual, 2 << len(residual).bit_length())) ** 2
    covariance = np.fft.irfft(power)[: len(residual)]
    if covariance[0] < 1e-24:
        return 1.0
    return max(1.0, float(2 * covariance[: np.argmax(covariance <= 0)].sum() / covariance[0] - 1))


def _refine(values: Floats, start: int, first: int) -> int:
    """Places the start against the rows just before it, which a daily cycle has moved least."""
    for _ in range(3):
        since = max(0, start - max(LOCAL_BASELINE, 2 * (len(values) - start)))
        cut = max(first, (since + start) // 2)
        totals = _running_gain(values[cut:], values[since:start])
        gains = totals[:, -1:] - totals[:, :-1]
        start = cut + int(np.argmax(gains.max(axis=0)))
    return start
