"""Runs the analyst beside the poll loop, so that polls and scrapes never wait for it."""

import queue
import threading
import time
from collections.abc import Callable

from rootward.analyst import Analyst
from rootward.jobs import Job, Review
from rootward.verdict import Verdict

# No job is ever skipped, or a replay would differ. Past this many, rows wait instead.
_MOST_WAITING = 64


class Worker:
    def __init__(self, analyst: Analyst, publish: Callable[[Verdict], None]) -> None:
        self._analyst, self._publish = analyst, publish
        self._jobs: queue.Queue[Job] = queue.Queue()
        self.analyses = 0
        self.analysis_seconds = 0.0
        self.thread = threading.Thread(target=self._run, name="analysis", daemon=True)

    @property
    def waiting(self) -> int:
        return self._jobs.unfinished_tasks

    @property
    def has_room(self) -> bool:
        return self.waiting < _MOST_WAITING

    def submit(self, job: Job) -> None:
        self._jobs.put(job)

    def _run(self) -> None:
        while True:
            self._do(self._jobs.get())
            self._jobs.task_done()

    def _do(self, job: Job) -> None:
        started = time.perf_counter()
        verdict = self._analyst.work(job)
        if isinstance(job, Review):
            self.analyses += 1
            self.analysis_seconds += time.perf_counter() - started
        if verdict:
            self._publish(verdict)
