"""Turns the engine's jobs into verdicts, one job at a time and in order."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import msgspec
import numpy as np

from rootward.baseline.window import Window
from rootward.baseline.working_set import WorkingSet
from rootward.config.schema import Config
from rootward.derive import summarised
from rootward.investigation import investigate
from rootward.jobs import Job, Refresh, Resolve, Review
from rootward.verdict import Diagnosis, Verdict

log = logging.getLogger(__name__)


class Analyst:
    def __init__(self, config: Config, graph: Sequence[tuple[str, str]]) -> None:
        self._graph = graph
        self._baseline_seconds = config.baseline_rows * config.step
        self._working_set = WorkingSet()
        self._ended: list[tuple[float, float]] = []
        """The onset and end of past incidents."""
        self.firing: dict[str, Verdict] = {}
        """The latest findings for each open incident. Replaced whole, as other threads read it."""
        self.failures = 0

    def work(self, job: Job) -> Verdict | None:
        """The verdict to publish, if the job changes the answer."""
        match job:
            case Review():
                return self._review(job)
            case Resolve():
                return self._resolve(job)
            case Refresh():
                self._refresh(job)
                return None

    def _review(self, job: Review) -> Verdict | None:
        incident = job.incident
        last = self.firing.get(incident.id)
        try:
            window = job.scene.window([job.outcome], job.sources)
            diagnosis = investigate(
                self._masked(window, ended_by=incident.opened),
                window.series[0].name,
                alert=incident.opened,
                graph=self._graph,
                moments=self._working_set.stored(),
            )
        except Exception as error:
            self._note_failure(f"the analysis of {incident.id}")
            if last:
                return None
            reason = f"The analysis failed with {type(error).__name__}; the agent's log has more."
            diagnosis = Diagnosis(onset=None, status="inconclusive", reason=reason)
        is_news = last is None or _answer(last) != _answer(diagnosis)
        verdict = Verdict(
            id=incident.id,
            revision=(last.revision if last else 0) + is_news,
            state="firing",
            slo=incident.slo,
            alerted=incident.opened,
            **msgspec.structs.asdict(diagnosis),
        )
        self.firing = {**self.firing, incident.id: verdict}
        return verdict if is_news else None

    def _resolve(self, job: Resolve) -> Verdict:
        last = self.firing[job.incident.id]
        self.firing = {key: verdict for key, verdict in self.firing.items() if verdict is not last}
        recent = [span for span in self._ended if span[1] > job.time - 2 * self._baseline_seconds]
        self._ended = [*recent, (last.onset or job.incident.opened, job.time)]
        return msgspec.structs.replace(
            last, revision=last.revision + 1, state="resolved", resolved=job.time
        )

    def _refresh(self, job: Refresh) -> None:
        outcomes = list(range(job.scene.outcomes))
        window = self._masked(job.scene.window(outcomes), ended_by=np.inf)
        try:
            self._working_set.refresh(summarised(window), outcomes)
        except Exception:
            self._note_failure("refreshing the moments")
            self._working_set = WorkingSet()

    def _masked(self, window: Window, ended_by: float) -> Window:
        """Keeps past incidents out of the baseline. One that overlaps may be the same fault."""
        normal = window.normal.copy()
        for onset, end in self._ended:
            if end < ended_by:
                # What lasts for half a baseline is the new normal.
                end = min(end, onset + self._baseline_seconds / 2)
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
