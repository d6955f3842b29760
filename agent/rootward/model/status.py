"""Unchanging views of the running agent, for the threads that report on it."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from rootward.model.inventory import Inventory
from rootward.model.objective import Objective
from rootward.model.verdict import Verdict

SloState = Literal["ok", "pending", "firing", "no_data"]
Unjudged = Literal[
    "no_input",
    "no_series",
    "no_samples",
    "no_traffic",
    "learning",
    "wrong_type",
    "series_limit",
    "scope_limit",
]
GraphState = Literal["found", "inconclusive", "insufficient_data", "failed"]

WHY_UNJUDGED: Mapping[Unjudged, str] = {
    "no_input": "no samples are arriving",
    "no_series": "its selectors match no series",
    "no_samples": "its series have stopped reporting",
    "no_traffic": "there are too few events to judge",
    "learning": "it is still learning what is usual",
    "wrong_type": "its series are read as gauges, but only ever rise; list them under `counters`",
    "series_limit": "it has no series, and the agent is full; see limits.series",
    "scope_limit": "there are too many scopes; see limits.scopes",
}


@dataclass(frozen=True)
class SloStatus:
    name: str
    state: SloState
    value: float
    burn_rates: Mapping[int, float]
    """By the window's length in seconds."""
    matched: int
    scope: str | None = None
    unjudged: Unjudged | None = None
    """Why it can neither fire nor resolve at present."""
    objective: Objective | None = None
    data_time: float | None = None
    """The end of the last row in which its series had a sample."""

    @property
    def title(self) -> str:
        return f"{self.name} in {self.scope}" if self.scope else self.name

    def without_data(self, why: Unjudged) -> "SloStatus":
        state: SloState = "firing" if self.state == "firing" else "no_data"
        return replace(self, state=state, value=math.nan, burn_rates={}, unjudged=why)


@dataclass(frozen=True, kw_only=True)
class TopicStatus:
    name: str
    format: str
    partitions: int = 0
    records: int = 0
    samples: int = 0
    sample_time: float | None = None
    """The newest in the last batch."""
    looks_like: str | None = None
    """The format of its records, if that is not the configured one."""
    hint: str | None = None
    """If the cluster does not list it, a clause on what it does list."""

    def plus(self, other: "TopicStatus") -> "TopicStatus":
        """With other partitions of the same topic."""
        return replace(
            self,
            partitions=self.partitions + other.partitions,
            records=self.records + other.records,
            samples=self.samples + other.samples,
            sample_time=max(filter(None, (self.sample_time, other.sample_time)), default=None),
            looks_like=self.looks_like or other.looks_like,
        )


@dataclass(frozen=True, kw_only=True)
class InputStatus:
    connected: bool = False
    kafka_errors: int = 0
    kafka_error: str | None = None
    """The last one, while it is not connected."""
    topics: tuple[TopicStatus, ...] = ()
    lags: Mapping[str, int] = field(default_factory=dict)
    unreadable: Mapping[str, str] = field(default_factory=dict)
    """The topics that can't be read, or not wholly, with the reason."""
    records: int = 0
    samples: int
    dropped: Mapping[str, int]
    alerts: Mapping[str, int] = field(default_factory=dict)
    series: int
    history_seconds: float
    needed_seconds: float = 0
    """The least history with which an incident gets a ranking."""
    baseline_seconds: float = 0
    step: float = 0
    row_time: float | None
    slos: tuple[SloStatus, ...]
    silent_seconds: float = 0
    inventories: tuple[Inventory, ...] = ()
    """One for each shard. Only a page joins them, since a scrape has no use for them."""

    @property
    def data_time(self) -> float | None:
        """The end of the newest row. Of several shards, `row_time` is that of the slowest."""
        times = self.row_time, *(slo.data_time for slo in self.slos)
        return max(filter(None, times), default=None)

    @staticmethod
    def joined(parts: Sequence["InputStatus"]) -> "InputStatus":
        """Totals, and of the rest the worst. A replica that stands by has no parts."""
        topics: dict[str, TopicStatus] = {}
        for topic in (topic for part in parts for topic in part.topics):
            topics[topic.name] = topics[topic.name].plus(topic) if topic.name in topics else topic
        return InputStatus(
            connected=all(part.connected for part in parts),
            kafka_errors=sum(part.kafka_errors for part in parts),
            kafka_error=next((part.kafka_error for part in parts if part.kafka_error), None),
            topics=tuple(topics.values()),
            lags=_summed(part.lags for part in parts),
            unreadable={topic: why for part in parts for topic, why in part.unreadable.items()},
            records=sum(part.records for part in parts),
            samples=sum(part.samples for part in parts),
            dropped=_summed(part.dropped for part in parts),
            alerts=_summed(part.alerts for part in parts),
            series=sum(part.series for part in parts),
            history_seconds=min((part.history_seconds for part in parts if part.series), default=0),
            needed_seconds=max((part.needed_seconds for part in parts), default=0),
            baseline_seconds=max((part.baseline_seconds for part in parts), default=0),
            step=max((part.step for part in parts), default=0),
            row_time=min((part.row_time for part in parts if part.row_time), default=None),
            slos=tuple(slo for part in parts for slo in part.slos),
            silent_seconds=min((part.silent_seconds for part in parts), default=0),
            inventories=tuple(one for part in parts for one in part.inventories),
        )


def _summed(counts: Iterable[Mapping[str, int]]) -> dict[str, int]:
    total: Counter[str] = Counter()
    for count in counts:
        total.update(count)
    return total


@dataclass(frozen=True)
class GroupStatus:
    name: str
    routed: bool
    connected: bool
    settled: bool
    """Whether this replica knows what it owns."""
    error: str | None = None
    """What holds it up at present."""


@dataclass(frozen=True)
class KafkaStatus:
    brokers: tuple[str, ...]
    topic_pattern: str | None = None
    group: GroupStatus | None = None


@dataclass(frozen=True)
class SnapshotStatus:
    written_at: float | None
    failures: int


@dataclass(frozen=True)
class SinkStatus:
    name: str
    waiting: int
    delivered: int
    failures: int
    given_up: int


@dataclass(frozen=True)
class GraphCause:
    variable: str
    level: str
    role: str
    effect: float
    """The log hazard ratio of the level, or of a typical step in a number."""


@dataclass(frozen=True)
class GraphStatus:
    scope: str | None
    state: GraphState
    time: float
    units: Mapping[str, int]
    causes: tuple[GraphCause, ...]


@dataclass(frozen=True)
class AgentStatus:
    input: InputStatus
    firing: tuple[Verdict, ...]
    shards: int = 1
    analyses: int = 0
    analysis_seconds: float = 0
    analysis_failures: int = 0
    jobs_waiting: int = 0
    sinks: tuple[SinkStatus, ...] = ()
    snapshots: SnapshotStatus | None = None
    graphs: tuple[GraphStatus, ...] = ()
    kafka: KafkaStatus | None = None
    """None for a replay."""
    given_calls: int = 0
    """In the user's call graph."""
