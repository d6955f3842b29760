"""Copies an analysis's inputs out of the history, within a bounded size."""

from dataclasses import replace

import numpy as np
from msgspec import structs

from rootward.diagnose.extracts.priority import by_priority
from rootward.diagnose.pipeline import Analysis
from rootward.model.arrays import Floats, finite_or_gap
from rootward.model.extract import Extract
from rootward.model.series import Origin, Series
from rootward.topology.placement import Placement

MOST_CELLS, MOST_SERIES = 320_000, 1500
_LEAST_SERIES = 160
"""Rows are given up to make room for this many."""


def extract_of(analysis: Analysis) -> Extract:
    inputs, window = analysis.inputs, analysis.inputs.window
    whole = len(window.series), len(window.times)
    rows = _rows(window.times, analysis.diagnosis.onset, MOST_CELLS // min(whole[0], _LEAST_SERIES))
    times = window.times[rows].copy()
    if analysis.scene:
        wanted = by_priority(analysis.scene, analysis.diagnosis)
    else:
        is_other = [one.name != inputs.question.outcome for one in window.series]
        wanted = np.argsort(is_other, kind="stable")
    wanted = wanted[: min(MOST_CELLS // len(times), MOST_SERIES)]
    kept = np.sort(wanted)
    return Extract(
        question=inputs.question,
        context=inputs.context,
        times=times,
        normal=window.normal[rows].copy(),
        series=tuple(_standalone(window.series[at], inputs.placement) for at in kept.tolist()),
        priority=np.searchsorted(kept, wanted),
        levels=np.zeros(len(kept)),
        differences=finite_or_gap(window.read(kept)[:, rows]),
        whole=whole,
    )


def halved(extract: Extract) -> Extract:
    """In float32, as the ring holds the values. A level keeps the digits of a steady series."""
    values = extract.values(np.arange(len(extract.series)))
    low, high = np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)
    levels = np.where(high - low < 0.1 * np.abs(low), low, 0)
    with np.errstate(over="ignore"):
        differences = (values - levels[:, None]).astype(np.float32)
    return replace(extract, levels=levels, differences=differences)


def _rows(times: Floats, onset: float | None, most: int) -> slice:
    """Those around the onset, with at least two fifths for the incident if it is that long."""
    first = len(times) if onset is None else int(np.searchsorted(times, onset))
    end = min(max(first + 2 * most // 5, most), len(times))
    return slice(max(end - most, 0), end)


def _standalone(series: Series, placement: Placement) -> Series:
    """With the place that other series gave it. Its pods have been joined already."""
    origin = Origin(series.origin.pod, placement.node_of(series), placement.zone_of(series))
    return structs.replace(series, origin=origin, process_labels=())
