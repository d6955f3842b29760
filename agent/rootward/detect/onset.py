"""When an incident began."""

import numpy as np

from rootward.baseline.window import Window
from rootward.detect.consensus import agrees, common_change
from rootward.detect.ramp import foot_of_ramp
from rootward.detect.runs import LOCAL_BASELINE, Run, find_runs, place_start
from rootward.model.arrays import Floats, Ints

MIN_BASELINE = 8
# Evidence, as log likelihood ratios. An alert is itself evidence that something changed.
PLAUSIBLE = 3.0
CONVINCING = 10.0
UNMISTAKABLE = 30.0
SLIGHT = 0.5
"""Evidence for each row. So slight a change shows over many rows, but its first is hard to tell."""
ENDED_DISCOUNT = 4.0
"""A run that is long over must be this much stronger to win over one that is still going."""
LATEST_ALERT_SECONDS = 6 * 3600
"""No detector takes longer to fire. A change before that is the time of day, or a new normal."""
STAGE_SECONDS = 3600
"""A smaller change this shortly before the main one is its first stage, and not a new normal."""


def find_onset(window: Window, outcome: int, alert: float | None) -> int | None:
    """The row at which the incident began, or None if no change shows.

    `alert` is the time at which a detector fired. Without one the incident may lie anywhere, and
    where the outcome is too noisy to place it, the other series do. Whether the outcome changed
    at that row is then still to be tested.
    """
    values = window.read(np.array([outcome]))[0]
    rows, first = _searchable(window, values, alert)
    if first >= len(rows) or values[rows].min() == values[rows].max():
        return None
    values[rows] = _without_rounding(values[rows]) / np.abs(values[rows]).max()

    run = _incident(values[rows], first, prompted=alert is not None)
    if alert is None and (run is None or run.evidence < SLIGHT * (run.stop - run.start)):
        common = common_change(window, int(rows[first]))
        if run is None:
            return common
        if common is not None and agrees(window, outcome, rows[first], common):
            start = int(np.searchsorted(rows[:-1], common))
            return int(rows[foot_of_ramp(values[rows], start, first)])
    if run is None and len(rows) > LOCAL_BASELINE:
        # A jump can be plain beside the latest rows, and yet lost in the swings of a whole day.
        first = max(first - len(rows) + LOCAL_BASELINE, LOCAL_BASELINE // 2)
        rows = rows[-LOCAL_BASELINE:]
        run = _incident(values[rows], first, prompted=True)
    if run is None:
        return None
    return int(rows[_first_stage(values[rows], window.times[rows], run, first)])


def _without_rounding(values: Floats) -> Floats:
    """A flat series can read back a few digits apart, which must not look like a first stage."""
    level = float(np.median(values))
    slight = np.abs(values - level) < min(1e-6 * abs(level), 1e-4 * np.ptp(values))
    return np.where(slight, level, values)


def _searchable(window: Window, values: Floats, alert: float | None) -> tuple[Ints, int]:
    """The rows to look at, and the first of them that may be the onset."""
    usable, earliest = window.normal, 0
    if alert is not None:
        usable = usable[: np.searchsorted(window.times, alert, side="right")].copy()
        usable[-1:] = True
        too_early = ~usable | (window.times[: len(usable)] < alert - LATEST_ALERT_SECONDS)
        earliest = int(np.flatnonzero(too_early).max(initial=-1)) + 1
    rows = np.flatnonzero(usable & np.isfinite(values[: len(usable)]))
    # The first rows are often a warm-up, which would make all the rest look changed.
    warm_up = np.clip(len(rows) // 10, MIN_BASELINE, LOCAL_BASELINE)
    return rows, int(max(warm_up, np.searchsorted(rows, earliest)))


def _incident(values: Floats, first: int, prompted: bool) -> Run | None:
    """The most convincing run. One that is still going, or only just over, is preferred."""
    ongoing, anywhere = find_runs(values, first)
    best, needed = max(ongoing), PLAUSIBLE if prompted else CONVINCING
    if prompted and best.evidence >= needed:
        # A run that begins in the first row allowed may be the tail of something older.
        plausible = (run for run in ongoing if run.evidence >= needed)
        best = max(plausible, key=lambda run: (run.start > first, run.evidence))
    else:
        best = max(best, *(_discounted(run, len(values)) for run in anywhere))
    if best.evidence < needed:
        return None
    since = [run for run in ongoing if run.evidence >= needed and _dwarfs(run, best, values)]
    return max([best, *since], key=lambda run: run.height)


def _dwarfs(run: Run, older: Run, values: Floats) -> bool:
    """An old, harmless step has had hours to gather evidence. A far larger one is the incident."""
    if run.start <= older.start or run.height <= 2 * older.height:
        return False
    between = values[older.start : run.start]
    usual = np.quantile(np.abs(between - np.median(between)), 0.95)
    return run.evidence >= CONVINCING or bool(run.height > 2 * usual)


def _discounted(run: Run, rows: int) -> Run:
    """A run that may end anywhere has many more chances to arise by luck."""
    if rows - run.stop <= run.stop - run.start:
        return run
    return run._replace(evidence=run.evidence / ENDED_DISCOUNT - np.log(rows))


def _first_stage(values: Floats, times: Floats, run: Run, first: int) -> int:
    """Follows a run back through the smaller changes that led up to it."""
    start = place_start(values[: run.stop], run.start, first)
    recent = max(first, int(np.searchsorted(times, times[start] - STAGE_SECONDS)))
    while start > recent:
        stage = max(find_runs(values[:start], recent)[0])
        earlier = place_start(values[:start], stage.start, recent)
        if stage.evidence < UNMISTAKABLE or not recent < earlier < start:
            break
        start = earlier
    return foot_of_ramp(values[: run.stop], start, first)
