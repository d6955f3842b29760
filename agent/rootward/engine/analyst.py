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
from rootward.diagnose.chart_data import exhibit_of
from rootward.diagnose.pipeline import investigate
from rootward.engine.jobs import Amend, Job, Refresh, Resolve, Review, Scene
from rootward.model.case import Case, Exhibit
from rootward.model.verdict import Diagnosis, Verdict

log = logging.getLogger(__name__)

MOST_RESOLVED, MOST_EXHIBITS = 200, 20

Analysis = tuple[Diagnosis, Exhibit | None]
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
        self.cases: dict[str, Case] = {}
        """Open and recent incidents, oldest first. Replaced whole, as other threads read it."""
        self.failures = 0

    def work(self, job: Job) -> Verdict | None:
        """The verdict to publish, if the job changes the answer."""
        match job:
            case Review():
                return self._review(job.incident, job.scene)
            case Amend():
                return self._revise(job.incident)
            case Resolve():
                return self._revise(job.incident, state="resolved", resolved=job.time)
            case Refresh():
                self._working_sets = {scene.scope: self._refreshed(scene) for scene in job.scenes}
                return None

    def _review(self, incident: Incident, scene: Scene) -> Verdict | None:
        last = self.cases[incident.id].verdict if incident.id in self.cases else None
        try:
            diagnosis, exhibit = self._run(lambda: self._analyse(incident, scene))
        except Exception as error:
            self._note_failure(f"the analysis of {incident.id}")
            if last and last.state == "firing":
                return None
            how = "took too long" if isinstance(error, TimeoutError) else "failed"
            reason = f"The analysis {how}; the agent's log has more."
            diagnosis, exhibit = Diagnosis(onset=None, status="inconclusive", reason=reason), None
        is_news = last is None or last.state != "firing" or _answer(last) != _answer(diagnosis)
        verdict = Verdict(
            id=incident.id,
            revision=(last.revision if last else 0) + is_news,
            state="firing",
            slo=incident.slo,
            scope=incident.scope,
            group=self._group,
            alerted=incident.opened,
            analysed=float(scene.history.times[-1]),
            alerts=tuple(alert.labels for alert in incident.alerts),
            **msgspec.structs.asdict(diagnosis),
        )
        self._keep(Case(verdict, exhibit))
        return verdict if is_news else None

    def _analyse(self, incident: Incident, scene: Scene) -> Analysis:
        window = self._window(scene, ended_by=incident.opened)
        outcome, working_set = window.series[0].name, self._working_sets.get(scene.scope)
        diagnosis = investigate(
            window,
            outcome,
            alert=incident.opened,
            graph=self._graph,
            moments=working_set.stored() if working_set else None,
        )
        return diagnosis, exhibit_of(window, outcome, diagnosis)

    def _revise(self, incident: Incident, **changes: object) -> Verdict:
        last = self.cases[incident.id]
        alerts = tuple(alert.labels for alert in incident.alerts)
        revision = last.verdict.revision + 1
        verdict = msgspec.structs.replace(last.verdict, revision=revision, alerts=alerts, **changes)
        self._keep(Case(verdict, last.exhibit))
        return verdict

    def _keep(self, case: Case) -> None:
        cases = {**self.cases, case.verdict.id: case}
        resolved = [key for key, kept in cases.items() if kept.verdict.state == "resolved"]
        for key in resolved[:-MOST_EXHIBITS]:
            cases[key] = Case(cases[key].verdict, None)
        for key in resolved[:-MOST_RESOLVED]:
            del cases[key]
        self.cases = cases

    def _refreshed(self, scene: Scene) -> WorkingSet:
        working_set = self._working_sets.get(scene.scope) or WorkingSet(choose_series)
        try:
            window = summarised(self._window(scene, ended_by=np.inf))
            working_set.refresh(window, range(len(scene.outcomes)))
        except Exception:
            self._note_failure("refreshing the moments")
            return WorkingSet(choose_series)
        return working_set

    def _window(self, scene: Scene, ended_by: float) -> Window:
        """Keeps past incidents out of the baseline. One that overlaps may be the same fault."""
        window = scene.window()
        normal = window.normal.copy()
        for past in (case.verdict for case in self.cases.values()):
            if past.scope == scene.scope and past.resolved and past.resolved < ended_by:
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
