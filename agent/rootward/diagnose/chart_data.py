"""Picks from a window the few series that a report shows and offers."""

from collections.abc import Container
from dataclasses import replace

import numpy as np

from rootward.baseline.derive import derived
from rootward.baseline.window import Window
from rootward.model.report import ChartData
from rootward.model.series import Signal
from rootward.model.verdict import Diagnosis, Verdict
from rootward.topology.kinds import kinds_of

MOST_SERIES = 80


def chart_data_of(window: Window, outcome: str, diagnosis: Diagnosis) -> ChartData:
    """`window` and `outcome` are as they were given to `diagnose`."""
    comparable = derived(_of_services_in(diagnosis, window, outcome), [outcome])
    cited = [evidence.name for entry in diagnosis.ranking for evidence in entry.evidence]
    # The evidence for a node or a zone can be derived from series of services that aren't listed.
    if not {series.name for series in comparable.series}.issuperset(cited):
        comparable = derived(window, [outcome])
    places = {name: place for place, name in enumerate(dict.fromkeys([outcome, *cited]))}
    ranks = {entry.service: rank for rank, entry in enumerate(diagnosis.ranking)}

    rates = _request_rates(
        comparable, {*ranks, *(s.service for s in comparable.series if s.name == outcome)}
    )

    def priority(position: int) -> tuple[int, bool, int]:
        series = comparable.series[position]
        place, rank = places.get(series.name, len(places)), ranks.get(series.service, len(ranks))
        return place, position not in rates, rank

    chosen = sorted(range(len(comparable.series)), key=priority)[:MOST_SERIES]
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


def _request_rates(window: Window, services: Container[str]) -> set[int]:
    """The busiest of each service. They show who serves the outcome's visitors, and who doesn't."""
    is_wanted = np.array([series.service in services for series in window.series])
    rates = np.flatnonzero(is_wanted & (kinds_of(window.series).signal == Signal.REQUESTS))
    totals = np.nansum(window.read(rates), axis=1)
    return set({window.series[at].service: at for at in rates[totals.argsort()].tolist()}.values())


def _of_services_in(diagnosis: Diagnosis, window: Window, outcome: str) -> Window:
    """Spares deriving the series of a whole cluster again."""
    if len(window.series) <= 10 * MOST_SERIES:
        return window
    cited = {outcome} | {found.name for entry in diagnosis.ranking for found in entry.evidence}
    services = {entry.service for entry in diagnosis.ranking}
    services |= {series.service for series in window.series if series.name in cited}
    if not any(series.name == outcome for series in window.series):
        return window
    kept = np.flatnonzero([series.service in services for series in window.series])
    return replace(
        window,
        series=[window.series[at] for at in kept.tolist()],
        read=lambda at: window.read(kept[at]),
    )
