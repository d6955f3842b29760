"""Runs the analyst beside the poll loop, so that polls and scrapes never wait for it."""

import queue
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future

from rootward.engine.analyst import Analysis, Analyst
from rootward.engine.jobs import Job, Review
from rootward.model.verdict import Verdict

# No job is ever skipped, or a replay would differ. Past this many, rows wait instead.
_MOST_WAITING = 64
_MOST_ABANDONED = 2


class Worker:
    def __init__(self, analyst: Analyst, publish: Callable[[Verdict], None]) -> None:
        self._analyst, self._publish = analyst, publish
        self._tasks: queue.Queue[Job | Callable[[], None] | None] = queue.Queue()
        self.analyses = 0
        self.analysis_seconds = 0.0

    @property
    def waiting(self) -> int:
        return self._tasks.unfinished_tasks

    @property
    def has_room(self) -> bool:
        return self.waiting < _MOST_WAITING

    def submit(self, task: Job | Callable[[], None] | None) -> None:
        """A function is called once the jobs before it are done. None ends `run`."""
        self._tasks.put(task)

    def run(self) -> None:
        while self._do(self._tasks.get()):
            self._tasks.task_done()

    def _do(self, task: Job | Callable[[], None] | None) -> bool:
        if callable(task):
            task()
        elif task is not None:
            started = time.perf_counter()
            verdict = self._analyst.work(task)
            if isinstance(task, Review):
                self.analyses += 1
                self.analysis_seconds += time.perf_counter() - started
            if verdict:
                self._publish(verdict)
        return task is not None


class TimeLimit:
    """Gives up on an analysis that overruns. Its thread cannot be killed, so few may be left."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._room = threading.Semaphore(_MOST_ABANDONED)

    def __call__(self, analysis: Callable[[], Analysis]) -> Analysis:
        if not self._room.acquire(blocking=False):
            raise TimeoutError("earlier analyses are still running")
        result: Future[Analysis] = Future()

        def run() -> None:
            try:
                result.set_result(analysis())
            except Exception as error:
                result.set_exception(error)
            finally:
                self._room.release()

        thread = threading.Thread(target=run, name="analysis", daemon=True)
        thread.start()
        thread.join(self._seconds)
        return result.result(timeout=0)
