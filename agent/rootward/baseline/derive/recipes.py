"""Windows whose series are computed from another window's, when they are read."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import msgspec
import numpy as np

from rootward.baseline.window import Window
from rootward.model.arrays import Floats, Ints
from rootward.model.naming import labels_of, written
from rootward.model.series import NAME, Series

_INPUTS_PER_READ = 512


class Recipe(NamedTuple):
    series: Series
    inputs: Sequence[int]
    combine: Callable[[Floats], Floats]
    """From the `[input, row]` values to the series' rows."""


def rebuilt(window: Window, kept: dict[int, Series], recipes: Sequence[Recipe]) -> Window:
    """The `kept` series of `window`, by position, followed by those of the recipes."""
    if not recipes and len(kept) == len(window.series):
        return replace(window, series=list(kept.values()))
    positions = np.array(list(kept), np.intp)

    def read(wanted: Ints) -> Floats:
        direct = wanted < len(positions)
        if direct.all():
            return window.read(positions[wanted])
        out = np.empty((len(wanted), len(window.times)))
        out[direct] = window.read(positions[wanted[direct]])
        asked = [(line, recipes[wanted[line] - len(positions)]) for line in np.flatnonzero(~direct)]
        for batch in _batches(asked):
            inputs = np.unique(np.concatenate([recipe.inputs for _, recipe in batch]))
            values = window.read(inputs)
            for line, recipe in batch:
                out[line] = recipe.combine(values[np.searchsorted(inputs, recipe.inputs)])
        return out

    return replace(window, series=[*kept.values(), *(r.series for r in recipes)], read=read)


def _batches(asked: list[tuple[np.intp, Recipe]]) -> Iterator[list[tuple[np.intp, Recipe]]]:
    start = size = 0
    for end, (_, recipe) in enumerate(asked, 1):
        size += len(recipe.inputs)
        if size >= _INPUTS_PER_READ or end == len(asked):
            yield asked[start:end]
            start, size = end, 0


def without(window: Window, dropped: Collection[int]) -> dict[int, Series]:
    return {at: series for at, series in enumerate(window.series) if at not in dropped}


def with_metric(series: Series, name: str, hidden: Collection[str]) -> Series:
    """The series with `name` as its metric's name, and without some labels in the metric."""
    shown = labels_of(series.metric) or {}
    metric = written({k: v for k, v in shown.items() if k not in hidden} | {NAME: name})
    return msgspec.structs.replace(series, metric=metric)
