"""The live agent: wires the poll loop, the analysis, the sinks and the server together."""

import logging
import threading
from collections.abc import Sequence

from rootward.analyst import Analyst
from rootward.config.schema import Config
from rootward.ingest.call_graph import read_call_graph
from rootward.publish.kafka_sink import KafkaSink
from rootward.publish.outbox import Outbox, Sink
from rootward.publish.server import application, serving
from rootward.pump import Pump
from rootward.status import Status
from rootward.verdict import Verdict
from rootward.worker import Worker

log = logging.getLogger(__name__)

_STOP_SECONDS = 2


class Service:
    def __init__(self, config: Config, extra_sinks: Sequence[Sink] = ()) -> None:
        self._config = config
        self._analyst = Analyst(config, read_call_graph(config.graph))
        self._outbox = Outbox([KafkaSink(config.kafka), *extra_sinks])
        self._worker = Worker(self._analyst, self._publish)
        self._pump = Pump(config, self._worker)

    def run(self, stop: threading.Event) -> None:
        """Works until `stop` is set. Raises if one of its threads dies."""
        # The client can block on a dead broker, so this thread stays free to stop.
        polling = threading.Thread(target=self._poll, args=(stop,), name="poll", daemon=True)
        with serving(application(self.status), self._config.http.listen) as address:
            log.info("serving http://%s", address)
            self._worker.thread.start()
            polling.start()
            while not stop.wait(0.5):
                for thread in (polling, self._worker.thread):
                    if not thread.is_alive() and not stop.is_set():
                        raise RuntimeError(f"the {thread.name} thread died")
            polling.join(_STOP_SECONDS)
            if not self._outbox.drain(_STOP_SECONDS):
                log.warning("stopping with verdicts undelivered")

    def _poll(self, stop: threading.Event) -> None:
        while not stop.is_set():
            self._pump.turn()
        self._pump.close()

    def _publish(self, verdict: Verdict) -> None:
        log.info(
            "%s revision %d is %s, %s: %r",
            verdict.id,
            verdict.revision,
            verdict.state,
            verdict.status,
            verdict.reason,
        )
        self._outbox.add(verdict)

    def status(self) -> Status:
        return Status(
            input=self._pump.status(),
            firing=tuple(self._analyst.firing.values()),
            analyses=self._worker.analyses,
            analysis_seconds=self._worker.analysis_seconds,
            analysis_failures=self._analyst.failures,
            jobs_waiting=self._worker.waiting,
            sinks=self._outbox.status(),
        )
