"""The page about one incident."""

from msgspec.structs import replace

from rootward.model.report import Report
from rootward.model.series import Series
from rootward.model.verdict import Evidence, RankedService, Verdict
from rootward.publish.pages.causal_path import steps_from
from rootward.publish.pages.download import download_of
from rootward.publish.pages.rendering import render
from rootward.publish.pages.series_chart import SeriesCharts
from rootward.publish.text.objective import asked, burn, limits
from rootward.publish.text.verdict import accounted_for
from rootward.topology.kinds import unit_of

REFRESH_SECONDS = 30
_MOST_IN_FULL, _MOST_OTHERS = 3, 25


def report_page(report: Report, index_url: str | None = None, *, live: bool = False) -> str:
    """One self-contained file. `index_url` adds a link back to the index.

    A `live` page is served by the agent, and reloads itself for as long as its incident fires.
    """
    verdict, chart_data = report.verdict, report.chart_data
    if chart_data and not (chart_data.series and len(chart_data.times)):
        chart_data = None
    if chart_data:
        verdict = replace(verdict, outcome=_described(verdict.outcome, chart_data.series[0]))
    leading = _leading(verdict)
    others = [entry for entry in verdict.ranking if entry not in leading]
    if not leading:
        # With no cause to be a symptom of, the first few are leads whatever their role.
        others = [
            replace(entry, role="suspect")
            if place < _MOST_IN_FULL or entry.role == "cause"
            else entry
            for place, entry in enumerate(others)
        ]
    paths = [steps_from(entry, verdict) for entry in leading]
    in_full = [evidence for entry in leading for evidence in entry.evidence]
    in_full += [step.evidence for steps in paths for step in steps if step.evidence]
    folded = [evidence for entry in others[:_MOST_OTHERS] for evidence in entry.evidence[:1]]
    return render(
        "report.html",
        verdict=verdict,
        accounted=accounted_for(verdict),
        asked=asked(verdict),
        burn=burn(verdict),
        limits=limits(verdict),
        leading=leading,
        paths=paths,
        others=others[:_MOST_OTHERS],
        unlisted=len(others[_MOST_OTHERS:]),
        charts=chart_data and SeriesCharts(chart_data, verdict, in_full, folded),
        data_end=chart_data and chart_data.times[-1],
        download=download_of(report),
        index_url=index_url,
        refresh=live and verdict.state == "firing" and REFRESH_SECONDS,
    )


def _leading(verdict: Verdict) -> list[RankedService]:
    """The entries shown in full. Unless a cause is found, none is set above the rest."""
    if verdict.status != "found":
        return []
    first, *rest = verdict.ranking
    return [first, *(entry for entry in rest if entry.role == "cause")][:_MOST_IN_FULL]


def _described(outcome: Evidence | None, series: Series) -> Evidence:
    """An outcome can be drawn even when the analysis has no figures for it."""
    outcome = outcome or Evidence(
        series=series.metric,
        name=series.name,
        before=None,
        after=None,
        per_second=series.per_second,
        unit=unit_of(series),
    )
    return replace(outcome, service=series.service)
