"""Finds a second outage inside an incident that is still open."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rootward.baseline.window import Window
from rootward.model.arrays import Floats, Mask
from rootward.model.series import Signal
from rootward.model.verdict import Diagnosis
from rootward.topology.kinds import signal_of

# The rows that it takes to be sure of a lull, or of the outage after it.
_LULL_ROWS, _OUTAGE_ROWS = 4, 2
# A relapse this much smaller than the first outage is an aftershock, unless it has its own cause.
_AFTERSHOCK = 0.25


class Relapse(NamedTuple):
    start: float
    clears_cause: bool
    """The outcome is about as bad as before, and the first cause is well."""


def find_relapse(window: Window, last: Diagnosis) -> Relapse | None:
    """The outcome has come back or doubled, or has outlasted its cause.

    The window has the outcome first, and the series in evidence for the cause if there is one.
    """
    if last.onset is None or last.outcome is None or last.outcome.before is None:
        return None
    rows = window.times >= last.onset
    times, outcome = window.times[rows], window.read(np.array([0]))[0, rows]
    bad = _as_bad_as_now(outcome, last.outcome.before)
    ailing = _ailing(window, last)[rows]
    is_calm = ~np.isnan(outcome) & ~bad
    # A backlog doubles, and outlasts its cause, in the course of one outage.
    is_backlog = signal_of(window.series[0]) == Signal.WAITING
    if is_backlog:
        is_calm &= outcome < np.fmax.accumulate(outcome) * _AFTERSHOCK
    start = lull_ends = _after_last(is_calm, _LULL_ROWS)
    if (ailing[-_LULL_ROWS:] == 0).all() and not is_backlog:
        start = max(start or 0, _after_last(ailing == 1, 1) or 0) or None
    if start is None or bad[start:].sum() < _OUTAGE_ROWS:
        return None
    size = np.nanmedian(np.abs(outcome[start:] - last.outcome.before))
    is_large = size >= _AFTERSHOCK * abs((last.outcome.after or 0) - last.outcome.before)
    # An effect can outlast its cause, as a queue does, so only a lull can clear it.
    follows_lull = start == lull_ends and not (ailing[start:] == 1).any()
    return Relapse(float(times[start]), bool(is_large and follows_lull))


def names_another(diagnosis: Diagnosis, last: Diagnosis) -> bool:
    """A service that had clearly changed in the first outage may just be the last to recover."""
    earlier = last.ranking if last.status == "found" else ()
    involved = {entry.service for entry in earlier if entry.role in ("cause", "symptom")}
    return diagnosis.status == "found" and diagnosis.ranking[0].service not in involved


def without_earlier_outages(window: Window, start: float, usual: float) -> Window:
    """Milder trouble stays in the baseline, so that what is new stands out from it."""
    bad = _as_bad_as_now(window.read(np.array([0]))[0], usual)
    beside = np.convolve(bad, np.ones(3), "same") > 0
    return replace(window, normal=window.normal & ~(beside & (window.times < start)))


def _as_bad_as_now(outcome: Floats, usual: float) -> Mask:
    """The rows that are at least half as far from the usual as the latest are."""
    distance = np.abs(outcome - usual)
    latest = distance[~np.isnan(distance)][-_OUTAGE_ROWS:]
    bad: Mask = distance > latest.min(initial=np.inf) / 2
    return bad


def _after_last(rows: Mask, length: int) -> int | None:
    """The row after the last run of this length."""
    if len(rows) < length:
        return None
    runs = np.flatnonzero(np.lib.stride_tricks.sliding_window_view(rows, length).all(axis=1))
    return int(runs[-1]) + length if len(runs) else None


def _ailing(window: Window, last: Diagnosis) -> Floats:
    """1 where the cause's leading series is nearer its bad value than its usual; else 0."""
    names = [series.name for series in window.series]
    lead = next(iter(last.ranking[0].evidence), None) if last.ranking else None
    if last.status != "found" or lead is None or lead.name not in names:
        return np.full(len(window.times), np.nan)
    values = window.read(np.array([names.index(lead.name)]))[0]
    if lead.before is None or lead.after is None:
        return np.where(np.isnan(values) == (lead.after is None), 1.0, 0)
    ailing = np.abs(values - lead.after) < np.abs(values - lead.before)
    return np.where(np.isnan(values), np.nan, ailing)
