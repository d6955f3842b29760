"""Turns the engine's jobs into verdicts, one job at a time and in order."""

import logging
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import msgspec
import numpy as np

from rootward.baseline.derive import derived, summarised
from rootward.baseline.moments import StoredMoments
from rootward.baseline.window import Window
from rootward.baseline.working_set import WorkingSet
from rootward.blankets.working_choice import choose_series
from rootward.config.schema import Config
from rootward.detect.watch import RECHECK_SECONDS, Incident
from rootward.diagnose.chart_data import chart_data_of, continued
from rootward.diagnose.extracts.keeping import extract_to_hold
from rootward.diagnose.pipeline import Inputs, Result, analyse
from rootward.diagnose.recovery import recovered_at
from rootward.diagnose.relapse import find_relapse, names_another, without_earlier_outages
from rootward.diagnose.sampling import sampling_of
from rootward.diagnose.unseen import awaits_samples
from rootward.engine.jobs import Amend, Follow, Job, Recheck, Refresh, Resolve, Review, ScopeView
from rootward.engine.revisions import is_news, stands
from rootward.model.extract import Extract, Question
from rootward.model.report import ChartData, Report
from rootward.model.verdict import Diagnosis, Verdict

log = logging.getLogger(__name__)

MOST_RESOLVED, MOST_WITH_CHARTS = 200, 20
MOST_EXTRACT_BYTES = 48_000_000

Analysis = tuple[Diagnosis, ChartData | None, Extract | None]
Runner = Callable[[Callable[[], Analysis]], Analysis]


class Analyst:
    def __init__(
        self,
        config: Config,
        graph: Sequence[tuple[str, str]],
        run: Runner = lambda analysis: analysis(),
    ) -> None:
        """`run` carries out one analysis, and may raise `TimeoutError`."""
        self._graph, self._run, self._group = graph, run, config.kafka.group
        self._objectives = {slo.name: slo.limits for slo in config.slos}
        self._working_sets: dict[str | None, WorkingSet] = {}
        self.reports: dict[str, Report] = {}
        """Open and recent incidents, oldest first. Replaced whole, as other threads read it."""
        self.failures = 0

    def work(self, job: Job) -> Verdict | None:
        """The verdict to publish, if the job changes the answer."""
        match job:
            case Review():
                return self._review(job) or self._follow(job.incident, job.view)
            case Recheck(review):
                return self._recheck(review) or self._follow(review.incident, review.view)
            case Follow():
                return self._follow(job.incident, job.view)
            case Amend():
                return self._revise(job.incident)
            case Resolve():
                if job.view:
                    self._follow(job.incident, job.view)
                return self._revise(job.incident, state="resolved", resolved=job.time)
            case Refresh():
                self._working_sets = {view.scope: self._refreshed(view) for view in job.views}
                return None

    def _review(self, job: Review) -> Verdict | None:
        incident = job.incident
        last = self.reports[incident.id].verdict if incident.id in self.reports else None
        try:
            diagnosis, chart_data, extract = self._run(
                lambda: self._analyse(job, last, _relapsed_at(last, job))
            )
        except Exception as error:
            self._note_failure(f"the analysis of {incident.id}")
            if last and last.state == "firing":
                return None
            how = "took too long" if isinstance(error, TimeoutError) else "failed"
            reason = f"The analysis {how}; the agent's log has more."
            diagnosis = Diagnosis(onset=None, status="inconclusive", reason=reason)
            chart_data, extract = None, None
        if last and last.state == "firing" and stands(last, diagnosis):
            return None
        return self._report(job, last, (diagnosis, chart_data, extract))

    def _recheck(self, job: Review) -> Verdict | None:
        report = self.reports.get(job.incident.id)
        if report is None or report.verdict.state != "firing":
            return None
        last = report.verdict
        try:
            relapse = find_relapse(_window_of_cause(job.view, last), last)
            if relapse and _has_doubled(job, relapse.start):
                analysis = self._run(lambda: self._analyse(job, last, relapse.start))
                if relapse.clears_cause or names_another(analysis[0], last):
                    return self._report(job, last, analysis)
        except Exception:
            self._note_failure(f"the search for a second outage in {job.incident.id}")
        start = _relapsed_at(last, job)
        is_waiting = awaits_samples(last) and _is_recent(job, last.onset or 0)
        return self._review(job) if is_waiting or (start and _has_doubled(job, start)) else None

    def _report(self, job: Review, last: Verdict | None, analysis: Analysis) -> Verdict | None:
        incident, view, (diagnosis, chart_data, extract) = job.incident, job.view, analysis
        is_new = last is None or last.state != "firing" or is_news(last, diagnosis)
        verdict = Verdict(
            id=incident.id,
            revision=(last.revision if last else 0) + is_new,
            state="firing",
            slo=incident.slo,
            scope=incident.scope,
            group=self._group,
            objective=self._objectives.get(incident.slo),
            alerted=incident.opened,
            analysed=float(view.history.times[-1]),
            alerts=tuple(alert.labels for alert in incident.alerts),
            **msgspec.structs.asdict(diagnosis),
        )
        self._keep(Report(verdict, chart_data, extract))
        return verdict if is_new else None

    def _analyse(self, job: Review, last: Verdict | None, relapse: float | None) -> Analysis:
        """Explains the outage that began at `relapse`, or else the one that opened the incident."""
        incident, view = job.incident, job.view
        window = self._window(view, ended_by=incident.opened)
        if relapse and last and last.outcome:
            window = without_earlier_outages(window, relapse, last.outcome.before or 0)
        outcome, working_set = window.series[0].name, self._working_sets.get(view.scope)
        moments = working_set.stored() if working_set else StoredMoments()
        inputs = Inputs.of(window, Question(outcome, relapse), self._graph, incident.opened)
        sampling_at = partial(sampling_of, window.times, view.series, job.timing, job.sources)
        result = analyse(inputs, moments, sampling_at)
        diagnosis = result.diagnosis
        return diagnosis, chart_data_of(window, outcome, diagnosis), self._extract(result)

    def _extract(self, result: Result) -> Extract | None:
        """A verdict without a download is better than none."""
        try:
            return extract_to_hold(result)
        except Exception:
            self._note_failure("keeping the data for a download")
            return None

    def _follow(self, incident: Incident, view: ScopeView) -> Verdict | None:
        """Carries the charts on to the latest row. That is no news, so nothing is published."""
        report = self.reports.get(incident.id)
        if report is None or report.chart_data is None or report.verdict.state != "firing":
            return None
        try:
            charts = continued(report.chart_data, view.window(), report.verdict)
        except Exception:
            self._note_failure(f"bringing the charts of {incident.id} up to date")
            return None
        recovered = recovered_at(charts.times, charts.values[0], report.verdict)
        verdict = msgspec.structs.replace(report.verdict, recovered=recovered)
        self._keep(msgspec.structs.replace(report, verdict=verdict, chart_data=charts))
        return None

    def _revise(self, incident: Incident, **changes: object) -> Verdict:
        last = self.reports[incident.id]
        alerts = tuple(alert.labels for alert in incident.alerts)
        revision = last.verdict.revision + 1
        verdict = msgspec.structs.replace(last.verdict, revision=revision, alerts=alerts, **changes)
        self._keep(msgspec.structs.replace(last, verdict=verdict))
        return verdict

    def _keep(self, report: Report) -> None:
        reports = {**self.reports, report.verdict.id: report}
        resolved = [key for key, kept in reports.items() if kept.verdict.state == "resolved"]
        for key in resolved[:-MOST_WITH_CHARTS]:
            reports[key] = Report(reports[key].verdict, None)
        for key in resolved[:-MOST_RESOLVED]:
            del reports[key]
        self.reports = _within_memory(reports)

    def _refreshed(self, view: ScopeView) -> WorkingSet:
        working_set = self._working_sets.get(view.scope) or WorkingSet(choose_series)
        try:
            outcomes = [outcome.name for outcome, _ in view.outcomes]
            window = summarised(self._window(view, ended_by=np.inf), outcomes)
            working_set.refresh(window, range(len(view.outcomes)))
        except Exception:
            self._note_failure("refreshing the moments")
            return WorkingSet(choose_series)
        return working_set

    def _window(self, view: ScopeView, ended_by: float) -> Window:
        """Keeps past incidents out of the baseline. One that overlaps may be the same fault."""
        window = view.window()
        normal = window.normal.copy()
        for past in (report.verdict for report in self.reports.values()):
            if past.scope == view.scope and past.resolved and past.resolved < ended_by:
                onset = min(filter(None, (past.onset, past.alerted, past.resolved)))
                # What lasts for half a baseline is the new normal.
                end = min(past.resolved, onset + view.baseline_seconds / 2)
                normal &= (window.times < onset) | (window.times > end)
        return replace(window, normal=normal)

    def _note_failure(self, what: str) -> None:
        self.failures += 1
        log.exception("%s failed", what)


def _within_memory(reports: dict[str, Report]) -> dict[str, Report]:
    """Resolved reports lose their download first, then those that were analysed longest ago."""
    held = {key: kept.extract.differences.nbytes for key, kept in reports.items() if kept.extract}
    excess, verdicts = sum(held.values()) - MOST_EXTRACT_BYTES, (reports[k].verdict for k in held)
    for verdict in sorted(verdicts, key=lambda one: (one.state == "firing", one.analysed or 0)):
        if excess <= 0:
            break
        excess -= held[verdict.id]
        reports[verdict.id] = msgspec.structs.replace(reports[verdict.id], extract=None)
    return reports


def _relapsed_at(last: Verdict | None, job: Review) -> float | None:
    """Only a second outage has its onset after the alert."""
    if last is None or last.state != "firing" or last.onset is None:
        return None
    return (
        last.onset if (last.alerted or np.inf) < last.onset <= job.view.history.times[-1] else None
    )


def _has_doubled(job: Review, start: float) -> bool:
    """True at the first, second, fourth and eighth recheck after a start, and so on."""
    *_, before, now = job.view.history.times
    rows = round((now - start) / (now - before))
    rechecks = (rows - 1) // math.ceil(RECHECK_SECONDS / (now - before)) + 1
    return bool(rechecks & (rechecks - 1) == 0) and _is_recent(job, start)


def _is_recent(job: Review, start: float) -> bool:
    """Later still, the rows before the outage would be leaving the history."""
    return bool(job.view.history.times[-1] - start <= job.view.baseline_seconds / 4)


def _window_of_cause(view: ScopeView, last: Verdict) -> Window:
    """The outcome and the series of the service that is ranked first."""
    first = {entry.service for entry in last.ranking[:1]}
    series = {at: one for at, one in view.series.items() if one.service in first}
    return derived(replace(view, series=series).window(), [view.outcomes[0][0].name])
