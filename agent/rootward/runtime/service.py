"""The live agent: wires its shards, the sinks and the server together."""

import logging
import threading
from collections.abc import Sequence
from dataclasses import replace

from rootward.config.schema import Config
from rootward.ingest.alertmanager import Notice
from rootward.model.report import Report
from rootward.model.status import AgentStatus, InputStatus
from rootward.model.verdict import Verdict
from rootward.publish.delivery.outbox import Outbox
from rootward.publish.delivery.sink import Sink
from rootward.publish.kafka_sink import KafkaSink
from rootward.publish.sinks import notify_sinks
from rootward.runtime.live.replica import Replica
from rootward.runtime.live.shard import Shard
from rootward.runtime.live.standalone import Standalone
from rootward.runtime.live.studies import Studies
from rootward.runtime.state.saved import SavedShard
from rootward.runtime.web.access import Access
from rootward.runtime.web.app import application
from rootward.runtime.web.server import listen, serving
from rootward.survival.tracking.finding import Finding
from rootward.tables.call_graph import GraphSource, read_call_graph

log = logging.getLogger(__name__)

_DRAIN_SECONDS = 2


class Service:
    def __init__(
        self, config: Config, extra_sinks: Sequence[Sink] = (), graph: GraphSource = None
    ) -> None:
        self._config, self._graph = config, read_call_graph(graph or config.graph)
        self._listener = listen(config.http.listen)
        self.access = Access(config.http, self._listener.getsockname())
        sinks = [KafkaSink(config.kafka), *notify_sinks(config.notify, self.access.link)]
        owner = Replica if config.kafka.group else Standalone
        self._owner = owner(config, [*sinks, *extra_sinks], self._new_shard)
        settings = config.lifetimes
        self.studies = Studies(settings, config.kafka, self._owner) if settings else None

    def _new_shard(
        self, config: Config, outbox: Outbox, saved: SavedShard, partition: int | None
    ) -> Shard:
        def publish(verdict: Verdict) -> None:
            facts = {key: getattr(verdict, key) for key in ("id", "revision", "state", "status")}
            log.info("%s", verdict.reason, extra={"facts": facts})
            self._hold_while_catching_up()
            outbox.add(verdict)

        return Shard(config, self._graph, publish, saved, partition)

    def run(self, stop: threading.Event) -> None:
        """Works until `stop` is set. Raises if one of its threads dies."""
        with serving(application(self, self.access), self._listener):
            log.info("serving %s", self.access.base_url)
            while not stop.wait(0.25):
                self._owner.tend()
                self._hold_while_catching_up()
                for shard in self._owner.shards:
                    shard.check()
            if self.studies:
                self.studies.stop()
            self._owner.outbox.drain(_DRAIN_SECONDS)
            self._owner.stop()

    def _hold_while_catching_up(self) -> None:
        if owner := getattr(self, "_owner", None):
            owner.outbox.hold(any(shard.poll_loop.catching_up for shard in owner.shards))

    def receive(self, notices: Sequence[Notice]) -> bool:
        """False if some alert found no room, or belongs to another replica."""
        taken = [self._receive(notice) for notice in notices]
        return all(taken)

    def _receive(self, notice: Notice) -> bool:
        shards = self._owner.shards
        if self._config.kafka.routed_topic:
            scope = self._config.naming.scope_of(notice.alert.labels)
            shards = [
                s for s in shards if any(slo.scope == scope for slo in s.poll_loop.status().slos)
            ]
        return any(shard.poll_loop.alerts.receive(notice) for shard in shards)

    def reports(self) -> dict[str, Report]:
        return {
            key: report for s in self._owner.shards for key, report in s.analyst.reports.items()
        }

    def findings(self) -> list[Finding]:
        return self.studies.findings if self.studies else []

    def status(self) -> AgentStatus:
        shards = self._owner.shards
        verdicts = (report.verdict for report in self.reports().values())
        joined = InputStatus.joined([shard.poll_loop.status() for shard in shards])
        graph_sink = (self.studies.topic.status(),) if self.studies else ()
        return AgentStatus(
            input=replace(joined, connected=joined.connected and self._owner.connected),
            shards=len(shards),
            firing=tuple(verdict for verdict in verdicts if verdict.state == "firing"),
            analyses=sum(shard.worker.analyses for shard in shards),
            analysis_seconds=sum(shard.worker.analysis_seconds for shard in shards),
            analysis_failures=sum(shard.analyst.failures for shard in shards),
            jobs_waiting=sum(shard.worker.waiting for shard in shards),
            sinks=self._owner.outbox.status() + graph_sink,
            snapshots=self._owner.snapshots,
            graphs=tuple(finding.summary() for finding in self.findings()),
            kafka=self._owner.kafka,
            given_calls=len(self._graph),
        )
