"""Copies an analysis's inputs out of the history, within a bounded size."""

from collections.abc import Sequence, Set
from dataclasses import replace

import numpy as np
from msgspec import structs

from rootward.baseline.derive.recipes import rebuilt
from rootward.baseline.window import in_chunks
from rootward.diagnose.extracts.companions import Companions
from rootward.diagnose.extracts.priority import by_priority
from rootward.diagnose.extracts.totals import request_totals
from rootward.diagnose.pipeline import Result
from rootward.model.arrays import Floats, Ints, finite_or_gap
from rootward.model.extract import Context, Extract
from rootward.model.series import Origin, Series
from rootward.topology.placement import Placement

MOST_CELLS, MOST_HELD_CELLS = 1_400_000, 400_000
"""As many as a page could carry at best, and as many as an agent holds for each report."""
_MOST_CALLS = 5000
_SHORT_ROWS = 350
"""With fewer rows there is no room for more series, as their names weigh more than their values."""
_LEAST_SERIES = 160
"""Rows are given up only to make room for this many, as a shorter baseline alters every series."""


def extract_of(result: Result, cells: int = MOST_CELLS) -> Extract:
    """Of about this many series times rows at most."""
    inputs, window = result.inputs, result.inputs.window
    count, onset = len(window.series), result.diagnosis.onset
    rows = rows_around(window.times, onset, cells // min(count, _LEAST_SERIES))
    times = window.times[rows].copy()
    room = cells // max(len(times), _SHORT_ROWS)
    if scene := result.scene:
        totals = request_totals(scene.incident)
        window = rebuilt(window, dict(enumerate(window.series)), [*totals.values()])
        wanted = _first(
            by_priority(scene, result.diagnosis.ranking), Companions(scene, [*totals]), room
        )
        if count <= room:
            wanted = np.append(wanted, np.setdiff1d(np.arange(count), wanted))
    else:
        is_other = [one.name != inputs.question.outcome for one in window.series]
        wanted = np.argsort(is_other, kind="stable")[:room]
    kept = np.sort(wanted)
    series = tuple(_standalone(window.series[at], inputs.placement) for at in kept.tolist())
    return Extract(
        question=inputs.question,
        context=_narrowed(inputs.context, {one.service for one in series}),
        times=times,
        normal=window.normal[rows].copy(),
        series=series,
        totals=int((kept >= count).sum()),
        priority=np.searchsorted(kept, wanted),
        levels=np.zeros(len(kept)),
        differences=np.vstack([finite_or_gap(window.read(at)[:, rows]) for at in in_chunks(kept)]),
        whole=(count, len(window.times)),
    )


def extract_to_hold(result: Result) -> Extract:
    """Smaller, and in float32 like the ring. A level keeps the digits of a steady series."""
    extract = extract_of(result, MOST_HELD_CELLS)
    values = extract.differences
    low, high = np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)
    levels = np.where(high - low < 0.1 * np.abs(low), low, 0)
    with np.errstate(over="ignore"):
        differences = (values - levels[:, None]).astype(np.float32)
    return replace(extract, levels=levels, differences=differences)


def rows_around(times: Floats, onset: float | None, most: int) -> slice:
    """At least two fifths of them are the incident's, if it is that long."""
    first = len(times) if onset is None else int(np.searchsorted(times, onset))
    end = min(max(first + 2 * most // 5, most), len(times))
    return slice(max(end - most, 0), end)


def _first(series: Sequence[int], companions: Companions, count: int) -> Ints:
    chosen = {series[0]: None}
    for at in series:
        chosen |= dict.fromkeys(companions.with_series(at))
        if len(chosen) >= count:
            break
    return np.array([*chosen][:count], np.intp)


def _standalone(series: Series, placement: Placement) -> Series:
    """With the place that other series gave it. Its pods have been joined already."""
    origin = Origin(series.origin.pod, placement.node_of(series), placement.zone_of(series))
    return structs.replace(series, origin=origin, process_labels=())


def _narrowed(context: Context, services: Set[str]) -> Context:
    """Without what is only about other services, where that could be a great deal."""
    calls, sampling = [*dict.fromkeys(context.calls)], context.sampling
    if len(calls) > _MOST_CALLS:
        calls.sort(key=lambda call: -sum(end in services for end in call))
    if sampling:
        sampling = structs.replace(
            sampling,
            lags={at: lag for at, lag in sampling.lags.items() if at in services or lag.is_due},
            next_due={at: due for at, due in sampling.next_due.items() if at in services},
        )
    return structs.replace(context, calls=calls[:_MOST_CALLS], sampling=sampling)
