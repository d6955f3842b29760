"""Turns the engine's jobs into verdicts, one job at a time and in order."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace

import msgspec
import numpy as np

from rootward.baseline.derive import summarised
from rootward.baseline.window import Window
from rootward.baseline.working_set import WorkingSet
from rootward.blankets.working_choice import choose_series
from rootward.config.schema import Config
from rootward.detect.watch import Incident
from rootward.diagnose.chart_data import chart_data_of
from rootward.diagnose.pipeline import diagnose
from rootward.engine.jobs import Amend, Job, Refresh, Resolve, Review, ScopeView
from rootward.model.report import ChartData, Report
from rootward.model.verdict import Diagnosis, Verdict

log = logging.getLogger(__name__)

MOST_RESOLVED, MOST_WITH_CHARTS = 200, 20

Analysis = tuple[Diagnosis, ChartData | None]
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
        self._baseline_seconds = config.baseline_rows * config.step
        self._working_sets: dict[str | None, WorkingSet] = {}
        self.reports: dict[str, Report] = {}
        """Open and recent incidents, oldest first. Replaced whole, as other threads read it."""
        self.failures = 0

    def work(self, job: Job) -> Verdict | None:
        """The verdict to publish, if the job changes the answer."""
        match job:
            case Review():
                return self._review(job.incident, job.view)
            case Amend():
                return self._revise(job.incident)
            case Resolve():
                return self._revise(job.incident, state="resolved", resolved=job.time)
            case Refresh():
                self._working_sets = {view.scope: self._refreshed(view) for view in job.views}
                return None

    def _review(self, incident: Incident, view: ScopeView) -> Verdict | None:
        last = self.reports[incident.id].verdict if incident.id in self.reports else None
        try:
            diagnosis, chart_data = self._run(lambda: self._analyse(incident, view))
        except Exception as error:
            self._note_failure(f"the analysis of {incident.id}")
            if last and last.state == "firing":
                return None
            how = "took too long" if isinstance(error, TimeoutError) else "failed"
            reason = f"The analysis {how}; the agent's log has more."
            diagnosis = Diagnosis(onset=None, status="inconclusive", reason=reason)
            chart_data = None
        is_news = last is None or last.state != "firing" or _answer(last) != _answer(diagnosis)
        verdict = Verdict(
            id=incident.id,
            revision=(last.revision if last else 0) + is_news,
            state="firing",
            slo=incident.slo,
            scope=incident.scope,
            group=self._group,
            alerted=incident.opened,
            analysed=float(view.history.times[-1]),
            alerts=tuple(alert.labels for alert in incident.alerts),
            **msgspec.structs.asdict(diagnosis),
        )
        self._keep(Report(verdict, chart_data))
        return verdict if is_news else None

    def _analyse(self, incident: Incident, view: ScopeView) -> Analysis:
        window = self._window(view, ended_by=incident.opened)
        outcome, working_set = window.series[0].name, self._working_sets.get(view.scope)
        diagnosis = diagnose(
            window,
            outcome,
            alert=incident.opened,
            graph=self._graph,
            moments=working_set.stored() if working_set else None,
        )
        return diagnosis, chart_data_of(window, outcome, diagnosis)

    def _revise(self, incident: Incident, **changes: object) -> Verdict:
        last = self.reports[incident.id]
        alerts = tuple(alert.labels for alert in incident.alerts)
        revision = last.verdict.revision + 1
        verdict = msgspec.structs.replace(last.verdict, revision=revision, alerts=alerts, **changes)
        self._keep(Report(verdict, last.chart_data))
        return verdict

    def _keep(self, report: Report) -> None:
        reports = {**self.reports, report.verdict.id: report}
        resolved = [key for key, kept in reports.items() if kept.verdict.state == "resolved"]
        for key in resolved[:-MOST_WITH_CHARTS]:
            reports[key] = Report(reports[key].verdict, None)
        for key in resolved[:-MOST_RESOLVED]:
            del reports[key]
        self.reports = reports

    def _refreshed(self, view: ScopeView) -> WorkingSet:
        working_set = self._working_sets.get(view.scope) or WorkingSet(choose_series)
        try:
            window = summarised(self._window(view, ended_by=np.inf))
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
                onset = past.onset or past.alerted or past.resolved
                # What lasts for half a baseline is the new normal.
                end = min(past.resolved, onset + self._baseline_seconds / 2)
                normal &= (window.times < onset) | (window.times > end)
        return replace(window, normal=normal)

    def _note_failure(self, what: str) -> None:
        self.failures += 1
        log.exception("%s failed", what)


def _answer(diagnosis: Diagnosis) -> object:
    """What on-call would act on. Drifting figures alone are not worth a new revision."""
    first = [(entry.service, entry.pod) for entry in diagnosis.ranking[:1]]
    causes = {entry.service for entry in diagnosis.ranking if entry.role == "cause"}
    return diagnosis.status, first, causes
