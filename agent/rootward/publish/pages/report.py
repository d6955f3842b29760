"""The page about one incident."""

from functools import partial

from rootward.model.report import Report
from rootward.model.series import Series
from rootward.model.verdict import Evidence, RankedService, Verdict
from rootward.publish.pages.causal_path import steps_from
from rootward.publish.pages.download import download_of
from rootward.publish.pages.rendering import render
from rootward.publish.pages.series_chart import SeriesCharts
from rootward.publish.pages.wording import duration, factor, summary
from rootward.publish.text.units import change
from rootward.publish.text.verdict import accounted_for, headline
from rootward.topology.kinds import unit_of

_MOST_IN_FULL, _MOST_OTHERS = 3, 25


def report_page(report: Report, index_url: str | None = None) -> str:
    """One self-contained file. `index_url` adds a link back to the index."""
    verdict, chart_data = report.verdict, report.chart_data
    if chart_data and not (chart_data.series and len(chart_data.times)):
        chart_data = None
    outcome = chart_data.series[0] if chart_data else None
    outcome_service = outcome.service if outcome else None
    leading = _leading(verdict)
    others = [entry for entry in verdict.ranking if entry not in leading]
    return render(
        "report.html",
        verdict=verdict,
        headline=headline(verdict),
        accounted=accounted_for(verdict),
        summary=summary(verdict),
        duration=duration(verdict),
        outcome=verdict.outcome or (outcome and _unmeasured(outcome)),
        leading=leading,
        others=others[:_MOST_OTHERS],
        unlisted=len(others[_MOST_OTHERS:]),
        charts=chart_data and SeriesCharts(chart_data, verdict),
        data_end=chart_data and chart_data.times[-1],
        download=download_of(report),
        index_url=index_url,
        steps_from=partial(steps_from, verdict=verdict, outcome_service=outcome_service),
        change=change,
        factor=factor,
    )


def _leading(verdict: Verdict) -> list[RankedService]:
    """The entries shown in full. Unless a cause is found, none is set above the rest."""
    if verdict.status != "found":
        return []
    first, *rest = verdict.ranking
    return [first, *(entry for entry in rest if entry.role == "cause")][:_MOST_IN_FULL]


def _unmeasured(series: Series) -> Evidence:
    """An outcome can be drawn even when the analysis has no figures for it."""
    return Evidence(
        series=series.metric,
        name=series.name,
        before=None,
        after=None,
        per_second=series.per_second,
        unit=unit_of(series),
    )
