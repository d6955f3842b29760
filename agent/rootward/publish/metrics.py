"""Names every exported metric, and builds them at scrape time so that old causes vanish."""

import math
import zlib
from collections.abc import Callable, Iterator, Sequence
from enum import Enum
from itertools import groupby, pairwise
from typing import get_args

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from rootward.model.status import (
    AgentStatus,
    GraphStatus,
    InputStatus,
    SinkStatus,
    SloState,
    SloStatus,
)
from rootward.model.verdict import RankedService, Verdict
from rootward.publish.text.cause import slice_of
from rootward.publish.text.verdict import printable

MOST_CAUSES, MOST_EDGES = 5, 20
LONGEST_LABEL = 200


class Exported(Enum):
    """Each is the name without its prefix, the help text, and the labels."""

    CAUSE_SCORE = (
        "cause_score",
        "Probability of a ranked entry among the candidates, 0 to 1.",
        "slo scope service role rank",
    )
    CAUSE_INFO = (
        "cause_info",
        "1 for a ranked entry: what it is, what happened there, and to which slice.",
        "slo scope service rank kind finding slice",
    )
    CAUSE_SHARE = ("cause_share", "Part of the outcome's change explained.", "slo scope service")
    GRAPH_NODE = (
        "cause_graph_node",
        "1 for a ranked entry, or a service on its path to the SLO.",
        "slo scope service role",
    )
    GRAPH_EDGE = (
        "cause_graph_edge",
        "1 for a step on a ranked entry's path to the SLO.",
        "slo scope source target",
    )
    VERDICT = ("verdict_status", "1 for the status of an open incident.", "slo scope status")
    CONFIDENCE = (
        "verdict_confidence",
        "Probability that the first entry is the place to look, 0 to 1.",
        "slo scope",
    )
    ONSET = ("incident_onset_timestamp_seconds", "When an open incident began.", "slo scope")
    LIFETIME_CAUSE = (
        "lifetime_cause_log_hazard_ratio",
        "Total effect of a cause of units' failures: of a level, or of a typical step in a number.",
        "scope variable level role",
    )
    LIFETIME_UNITS = ("lifetime_units", "Units, by what became of them.", "scope state")
    LIFETIME_STATUS = ("lifetime_status", "1 for the status of a root cause graph.", "scope status")
    LIFETIME_TIME = ("lifetime_timestamp_seconds", "The last row in a root cause graph.", "scope")
    SLO_STATE = ("slo_state", "1 for the state that an SLO is in.", "slo scope state")
    SLO_UNJUDGED = ("slo_unjudged", "1 while an SLO can't be judged.", "slo scope reason")
    SLO_VALUE = ("slo_value", "The value that an SLO watches, in the last row.", "slo scope")
    SLO_BURN = ("slo_burn_rate", "Error budget burn rate.", "slo scope window")
    SLO_SERIES = ("slo_matched_series", "Series that an SLO's selectors match.", "slo scope")
    CONNECTED = ("kafka_connected", "1 while the brokers answer.", "")
    KAFKA_ERRORS = ("kafka_errors_total", "Failed attempts to read from Kafka.", "")
    LAG = ("kafka_lag_records", "Records not yet read.", "topic")
    UNREADABLE = ("kafka_topic_unreadable", "1 while a topic is not wholly readable.", "topic")
    RECORDS = ("records_total", "Records read.", "")
    SAMPLES = ("samples_total", "Samples with a usable series, time and value.", "")
    DROPPED = ("dropped_total", "Records and samples left out.", "reason")
    ALERTS = ("alerts_total", "Alerts received from Alertmanager.", "result")
    SHARDS = ("shards", "Shards that this replica owns; 0 while it stands by.", "")
    SNAPSHOT_TIME = ("snapshot_timestamp_seconds", "When the last snapshot was written.", "")
    SNAPSHOT_FAILURES = ("snapshot_failures_total", "Snapshots not written, or found damaged.", "")
    SERIES = ("series", "Series held.", "")
    HISTORY = ("history_seconds", "Length of the history held.", "")
    ROW_TIME = ("last_row_timestamp_seconds", "End of the last closed row.", "")
    SILENCE = ("input_silence_seconds", "Time since the last sample arrived.", "")
    ANALYSES = ("analyses_total", "Analyses run.", "")
    ANALYSIS_TIME = ("analysis_seconds_total", "Time spent in analyses.", "")
    ANALYSIS_FAILURES = ("analysis_failures_total", "Analyses that failed.", "")
    JOBS = ("analysis_backlog", "Jobs waiting for the analysis thread.", "")
    SINK_WAITING = ("sink_waiting", "Verdicts not yet delivered.", "sink")
    SINK_DELIVERED = ("sink_delivered_total", "Verdicts delivered.", "sink")
    SINK_FAILURES = ("sink_failures_total", "Failed attempts to deliver.", "sink")
    SINK_GIVEN_UP = ("sink_given_up_total", "Verdicts never delivered.", "sink")

    def __init__(self, name: str, description: str, labels: str) -> None:
        self.description, self.labels = description, labels.split()
        self._name = f"rootward_{name}"

    def __str__(self) -> str:
        return self._name

    @property
    def is_counter(self) -> bool:
        return self._name.endswith("_total")


Point = tuple[Exported, float | None, *tuple[str, ...]]


class StatusCollector(Collector):
    def __init__(self, status: Callable[[], AgentStatus]) -> None:
        self._status = status

    def collect(self) -> Iterator[Metric]:
        ordered = sorted(_points(self._status()), key=lambda point: str(point[0]))
        for metric, points in groupby(ordered, key=lambda point: point[0]):
            family_type = CounterMetricFamily if metric.is_counter else GaugeMetricFamily
            family = family_type(str(metric), metric.description, labels=metric.labels)
            unique = {
                tuple(map(_label, labels)): value
                for _, value, *labels in points
                if value is not None and not math.isnan(value)
            }
            for labels, value in unique.items():
                family.add_metric(labels, value)
            yield family


def _label(text: str) -> str:
    """Short and on one line. The checksum keeps apart long names that begin alike."""
    shown = text if text.isprintable() else printable(text)
    if len(shown) <= LONGEST_LABEL:
        return shown
    return f"{shown[: LONGEST_LABEL - 9]}…{zlib.crc32(shown.encode()):08x}"


def _points(status: AgentStatus) -> Iterator[Point]:
    yield from _input_points(status.input)
    yield Exported.ANALYSES, status.analyses
    yield Exported.ANALYSIS_TIME, status.analysis_seconds
    yield Exported.ANALYSIS_FAILURES, status.analysis_failures
    yield Exported.JOBS, status.jobs_waiting
    yield Exported.SHARDS, status.shards
    if status.snapshots:
        yield Exported.SNAPSHOT_TIME, status.snapshots.written_at
        yield Exported.SNAPSHOT_FAILURES, status.snapshots.failures
    for slo in status.input.slos:
        yield from _slo_points(slo)
    # Two alerts can open incidents under one name, and their rankings must not mix.
    by_age = sorted(status.firing, key=lambda verdict: verdict.alerted or 0)
    for verdict in {(verdict.slo, verdict.scope): verdict for verdict in by_age}.values():
        yield from _verdict_points(verdict)
        yield from _graph_points(verdict)
    for graph in status.graphs:
        yield from _lifetime_points(graph)
    for sink in status.sinks:
        yield from _sink_points(sink)


def _input_points(status: InputStatus) -> Iterator[Point]:
    yield Exported.CONNECTED, status.connected
    yield Exported.KAFKA_ERRORS, status.kafka_errors
    yield Exported.RECORDS, status.records
    yield Exported.SAMPLES, status.samples
    yield Exported.SERIES, status.series
    yield Exported.HISTORY, status.history_seconds
    yield Exported.ROW_TIME, status.row_time
    yield Exported.SILENCE, status.silent_seconds
    yield from ((Exported.LAG, lag, topic) for topic, lag in status.lags.items())
    yield from ((Exported.UNREADABLE, 1, topic) for topic in status.unreadable)
    yield from ((Exported.DROPPED, count, reason) for reason, count in status.dropped.items())
    yield from ((Exported.ALERTS, count, result) for result, count in status.alerts.items())


def _slo_points(slo: SloStatus) -> Iterator[Point]:
    which = slo.name, slo.scope or ""
    yield Exported.SLO_VALUE, slo.value, *which
    yield Exported.SLO_SERIES, slo.matched, *which
    if slo.unjudged:
        yield Exported.SLO_UNJUDGED, 1, *which, slo.unjudged
    for state in get_args(SloState):
        yield Exported.SLO_STATE, slo.state == state, *which, state
    for seconds, rate in slo.burn_rates.items():
        window = f"{seconds // 3600}h" if seconds >= 3600 else f"{seconds // 60}m"
        yield Exported.SLO_BURN, rate, *which, window


def _verdict_points(verdict: Verdict) -> Iterator[Point]:
    which = verdict.slo, verdict.scope or ""
    yield Exported.VERDICT, 1, *which, verdict.status
    yield Exported.ONSET, verdict.onset, *which
    yield Exported.CONFIDENCE, verdict.confidence, *which
    leading = verdict.ranking[:MOST_CAUSES]
    for rank, entry in enumerate(leading, 1):
        yield Exported.CAUSE_SCORE, entry.score, *which, entry.service, entry.role, str(rank)
        facts = entry.kind, entry.finding, slice_of(entry)
        yield Exported.CAUSE_INFO, 1, *which, entry.service, str(rank), *facts
    for name, entry in _best_by_name(leading).items():
        yield Exported.CAUSE_SHARE, entry.share, *which, name


def _best_by_name(ranking: Sequence[RankedService]) -> dict[str, RankedService]:
    """For the metrics that have no rank, and so can't keep apart two entries of one name."""
    best: dict[str, RankedService] = {}
    for entry in ranking:
        best.setdefault(entry.service, entry)
    return best


def _graph_points(verdict: Verdict) -> Iterator[Point]:
    which, leading = (verdict.slo, verdict.scope or ""), verdict.ranking[:MOST_CAUSES]
    steps = dict.fromkeys(step for entry in leading for step in pairwise(entry.path))
    edges = [(source, target) for source, target in steps if source != target][:MOST_EDGES]
    roles = {name: entry.role for name, entry in _best_by_name(verdict.ranking).items()}
    # Grafana fails on an edge whose end is not a node.
    for service in [*(entry.service for entry in leading), *(end for e in edges for end in e)]:
        yield Exported.GRAPH_NODE, 1, *which, service, roles.get(service, "")
    for source, target in edges:
        yield Exported.GRAPH_EDGE, 1, *which, source, target


def _lifetime_points(graph: GraphStatus) -> Iterator[Point]:
    scope = graph.scope or ""
    yield Exported.LIFETIME_STATUS, 1, scope, graph.state
    yield Exported.LIFETIME_TIME, graph.time, scope
    yield from ((Exported.LIFETIME_UNITS, n, scope, state) for state, n in graph.units.items())
    for cause in graph.causes:
        yield Exported.LIFETIME_CAUSE, cause.effect, scope, cause.variable, cause.level, cause.role


def _sink_points(sink: SinkStatus) -> Iterator[Point]:
    yield Exported.SINK_WAITING, sink.waiting, sink.name
    yield Exported.SINK_DELIVERED, sink.delivered, sink.name
    yield Exported.SINK_FAILURES, sink.failures, sink.name
    yield Exported.SINK_GIVEN_UP, sink.given_up, sink.name
