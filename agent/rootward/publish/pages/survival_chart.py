"""The survival curves of one variable's groups, over the ages at which failures happen."""

import math
from typing import NamedTuple

import numpy as np

from rootward.model.arrays import Floats
from rootward.publish.pages.axes import Scale, Tick, value_ticks
from rootward.publish.pages.chart import Chart, Line, Mark, trace
from rootward.publish.text import survival_wording as say
from rootward.survival.result import Curve, RootCauseGraph
from rootward.survival.wording.measures import age, age_unit, number
from rootward.survival.wording.terms import plural, title

_STYLES = {1: ["plain"], 2: ["worst", "best"], 3: ["worst", "worse", "best"]}
_FOUR_STYLES = ["worst", "worse", "better", "best"]
_MOST_TICKS = 4


class Entry(NamedTuple):
    style: str
    group: str
    fate: str


class Figure(NamedTuple):
    title: str
    chart: Chart
    legend: list[Entry]


def figure_of(graph: RootCauseGraph, name: str | None) -> Figure:
    """Of all units together, without a name."""
    everyone = f"all {plural(graph.terms.unit)}"
    heading, curves = (title(graph, name), graph.curves[name]) if name else ("", (graph.overall,))
    window, styles = graph.window, _STYLES.get(len(curves), _FOUR_STYLES)
    ages = Scale(window.start, window.end, log=window.is_logarithmic)
    points = [_points(graph, curve) for curve in curves]
    # A rare group's curve may run off the chart, and leave the room to the others.
    common = [left for curve, (_, left) in zip(curves, points, strict=True) if not curve.is_rare]
    lowest = min(left.min(initial=1) for left in common or [left for _, left in points])
    shares = Scale(max(0, 1 - 1.1 * max(1 - lowest, 0.02 if lowest == 1 else 0)), 1, 0.01, 0.99)
    at = ages.at(graph.at)
    mark = Mark(at, f"age {age(graph.terms, graph.at)}", "before" if at > 0.55 else "after")
    chart = Chart(
        description=f"The share that survive, by age: {heading or everyone}",
        lines=[
            Line(trace(ages(times), shares(left)), style)
            for (times, left), style in zip(points, styles, strict=True)
        ],
        x_ticks=[tick for tick in _age_ticks(graph, ages) if tick.at < 0.92],
        y_ticks=value_ticks(shares, lambda share, digits: f"{100 * share:.{digits}g}%"),
        marks=[mark] if 0 <= at <= 1 else [],
    )
    legend = [
        Entry(style, say.group(graph, name, curve) if name else everyone, say.fate(graph, curve))
        for curve, style in zip(curves, styles, strict=True)
    ]
    return Figure(heading, chart, legend)


def _points(graph: RootCauseGraph, curve: Curve) -> tuple[Floats, Floats]:
    times = np.array(graph.times[: len(curve.survival)])
    shown = (times >= max(curve.since, graph.window.start)) & (times <= graph.window.end)
    return times[shown], np.array(curve.survival)[shown]


def _age_ticks(graph: RootCauseGraph, ages: Scale) -> list[Tick]:
    if ages.log:
        return [Tick(ages.at(one), age(graph.terms, one)) for one in _round_ages(graph, ages)]
    unit = age_unit(graph.terms, ages.high)
    in_units = Scale(ages.low / unit.size, ages.high / unit.size)
    ticks = value_ticks(in_units, lambda value, digits: number(value, digits))
    # Once is enough, and a phone has no room for more.
    last = [tick for tick in ticks if tick.at < 0.92][-1:]
    return [tick._replace(label=tick.label + unit.suffix * (tick in last)) for tick in ticks]


def _round_ages(graph: RootCauseGraph, ages: Scale) -> list[float]:
    """Powers of ten, each of the unit that it is written in."""
    step = max(math.log10(ages.high / ages.low) / _MOST_TICKS, 0.7)
    found: list[float] = []
    for rough in np.geomspace(ages.low, ages.high, 100).tolist():
        size = age_unit(graph.terms, rough).size
        near = size * 10.0 ** math.ceil(math.log10(rough / size))
        is_clear = not found or math.log10(near / found[-1]) >= step
        if is_clear and age_unit(graph.terms, near).size == size:
            found.append(near)
    return found
