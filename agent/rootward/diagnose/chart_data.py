"""Picks from a window the few series that a report draws."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from rootward.baseline.derive import derived
from rootward.baseline.window import Window
from rootward.model.report import ChartData
from rootward.model.verdict import Diagnosis, Evidence, Verdict

_FEW_SERIES = 800


def chart_data_of(window: Window, outcome: str, diagnosis: Diagnosis) -> ChartData:
    """`window` and `outcome` are as they were given to `diagnose`."""
    cited = [*_cited(diagnosis)]
    names = dict.fromkeys([outcome, *(evidence.name for evidence in cited)])
    comparable = derived(_of_services_in(cited, window, outcome), [outcome])
    # A derived series can be made from those of a service that is not cited.
    if not {series.name for series in comparable.series}.issuperset(names):
        comparable = derived(window, [outcome])
    positions = {series.name: at for at, series in enumerate(comparable.series)}
    chosen = [positions[name] for name in names if name in positions]
    series = tuple(comparable.series[at] for at in chosen)
    return ChartData(window.times, series, comparable.read(np.array(chosen)), window.normal)


def continued(chart_data: ChartData, window: Window, verdict: Verdict) -> ChartData:
    """The rows that the verdict was made from, then all the later ones that `window` has."""
    if not len(window.times) or window.times[-1] <= chart_data.times[-1]:
        return chart_data
    kept = chart_data.times <= (verdict.analysed or chart_data.times[-1])
    later = window.times > chart_data.times[kept].max(initial=-np.inf)
    latest = chart_data_of(window, chart_data.series[0].name, verdict)
    rows = {one.name: row[later] for one, row in zip(latest.series, latest.values, strict=True)}
    gone = np.full(later.sum(), np.nan)
    return ChartData(
        np.concatenate([chart_data.times[kept], window.times[later]]),
        chart_data.series,
        np.hstack(
            [chart_data.values[:, kept], [rows.get(s.name, gone) for s in chart_data.series]]
        ),
        np.concatenate([chart_data.normal[kept], window.normal[later]]),
    )


def _cited(diagnosis: Diagnosis) -> Iterator[Evidence]:
    for entry in diagnosis.ranking:
        for evidence in (*entry.evidence, *entry.path_evidence):
            yield from (evidence, *evidence.alike, *evidence.siblings)


def _of_services_in(cited: list[Evidence], window: Window, outcome: str) -> Window:
    """Spares deriving the series of a whole cluster again."""
    if len(window.series) <= _FEW_SERIES or all(one.name != outcome for one in window.series):
        return window
    names = {outcome, *(evidence.name for evidence in cited)}
    services = {evidence.service for evidence in cited}
    services |= {series.service for series in window.series if series.name in names}
    kept = np.flatnonzero([series.service in services for series in window.series])
    return replace(
        window,
        series=[window.series[at] for at in kept.tolist()],
        read=lambda at: window.read(kept[at]),
    )
