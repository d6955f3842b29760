"""Picks from a window the few series that a report draws."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from rootward.baseline.derive import derived
from rootward.baseline.window import Window
from rootward.model.report import ChartData
from rootward.model.series import MetricType
from rootward.model.verdict import Diagnosis, Evidence, Verdict

_AFTER_FAMILY = re.compile(r"(_count|_sum)?([:{].*)?$", re.DOTALL)


def chart_data_of(window: Window, outcome: str, diagnosis: Diagnosis) -> ChartData:
    """`window` and `outcome` are as they were given to `diagnose`."""
    cited = [*_cited(diagnosis)]
    names = dict.fromkeys([outcome, *(evidence.name for evidence in cited)])
    comparable = _derived_for(window, outcome, ((one.service, one.series) for one in cited))
    # In a table, a caller's view of a service is among the caller's series.
    if not {series.name for series in comparable.series}.issuperset(names):
        comparable = derived(window, [outcome])
    positions = {series.name: at for at, series in enumerate(comparable.series)}
    chosen = [positions[name] for name in names if name in positions]
    series = tuple(comparable.series[at] for at in chosen)
    return ChartData(window.times, series, comparable.read(np.array(chosen)), window.normal)


def continued(chart_data: ChartData, window: Window, verdict: Verdict) -> ChartData:
    """The rows that the verdict was made from, then all the later ones that `window` has."""
    series = chart_data.series
    if not len(window.times) or window.times[-1] <= chart_data.times[-1]:
        return chart_data
    kept = chart_data.times <= (verdict.analysed or chart_data.times[-1])
    later = window.times > chart_data.times[kept].max(initial=-np.inf)
    comparable = _derived_for(window, series[0].name, ((s.service, s.metric) for s in series))
    positions = {one.name: at for at, one in enumerate(comparable.series)}
    found = np.array([positions.get(one.name, -1) for one in series])
    values = np.full((len(series), later.sum()), np.nan)
    values[found >= 0] = comparable.read(found[found >= 0])[:, later]
    return ChartData(
        np.concatenate([chart_data.times[kept], window.times[later]]),
        series,
        np.hstack([chart_data.values[:, kept], values]),
        np.concatenate([chart_data.normal[kept], window.normal[later]]),
    )


def _cited(diagnosis: Diagnosis) -> Iterator[Evidence]:
    for entry in diagnosis.ranking:
        for evidence in (*entry.evidence, *entry.path_evidence):
            yield from (evidence, *evidence.alike, *evidence.siblings)


def _derived_for(window: Window, outcome: str, wanted: Iterable[tuple[str | None, str]]) -> Window:
    """Of these services' metrics alone, which spares deriving a whole cluster's again."""
    families: dict[str | None, tuple[str, ...]] = {}
    for service, metric in wanted:
        families[service] = (*families.get(service, ()), _AFTER_FAMILY.sub("", metric, count=1))
    own = [at for at, one in enumerate(window.series) if one.service in families]
    # Whether a quiet delta is zero depends on its process's other series.
    if all(window.series[at].metric_type != MetricType.DELTA for at in own):
        own = [at for at in own if (s := window.series[at]).metric.startswith(families[s.service])]
    named = [at for at, one in enumerate(window.series) if one.name == outcome]
    kept = np.union1d(own, named).astype(np.intp)
    series = [window.series[at] for at in kept.tolist()]
    return derived(replace(window, series=series, read=lambda at: window.read(kept[at])), [outcome])
