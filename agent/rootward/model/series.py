"""What the analysis knows about a series, apart from its values."""

from collections.abc import Mapping
from enum import IntEnum
from typing import Literal

from msgspec import Struct, field

Kind = Literal["resource", "latency", "errors", "load", "other"]
Labels = Mapping[str, str]

NAME, UNIT = "__name__", "__unit__"


class MetricType(IntEnum):
    GAUGE = 0
    COUNTER = 1
    """A running total, which falls only when its process restarts."""
    DELTA = 2
    """The number of events since the sample's start."""


class Signal(IntEnum):
    """The kinds that config knows, split where the analysis treats them differently."""

    RESOURCE = 0
    """What goes on inside a service, and doesn't spread to its callers."""
    WAITING = 1
    """Queues, pools, threads and what they hold, which also fill up while a callee is slow."""
    LATENCY = 2
    ERRORS = 3
    REQUESTS = 4
    VOLUME = 5
    """Load that is not a count of requests: bytes, packets, system calls."""
    OTHER = 6


class Origin(Struct, frozen=True, gc=False):
    """Where a series was measured, by its own labels. For an outbound call, at the caller."""

    pod: str | None = None
    node: str | None = None
    zone: str | None = None


class Series(Struct, frozen=True, gc=False):
    name: str
    """Unique, and as the user would write it: `web/latency` or `up{service="web"}`."""
    service: str
    """The workload, node or dependency that it is about."""
    metric: str
    """The name without its service or pod, as evidence shows it: `requests_total{code="500"}`."""
    labels: Labels = {}
    pod: str | None = None
    kind: Kind | None = None
    """Set where config or the metric's type settles it; otherwise the name decides."""
    scope: str | None = None
    metric_type: MetricType = field(default=MetricType.GAUGE, name="meaning")
    """How it arrived. Counters and deltas are held as events per second."""
    caller: str | None = None
    """Who makes the calls that it measures."""
    process_labels: tuple[str, ...] = ()
    """They tell apart the pods, versions and restarts that report the same metric."""
    version_label: str | None = None
    is_orphan: bool = False
    """It is about an object that belongs to no known workload."""
    is_node: bool = False
    """`service` is the name of a node."""
    uses: str | None = None
    """The store or broker that its service is seen to use."""
    origin: Origin = Origin()

    @property
    def per_second(self) -> bool:
        return self.metric_type != MetricType.GAUGE


def plain_name(name: str) -> str:
    """Prometheus's spelling of a dotted name, so that one selector fits every format."""
    return name.replace(".", "_")
