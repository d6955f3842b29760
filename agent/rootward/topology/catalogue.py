"""Reads `catalogue.yaml`, and finds a metric's exporter and row in it."""

import re
from collections.abc import Mapping
from functools import cache, cached_property, lru_cache
from importlib.resources import files
from typing import Literal, NamedTuple

import msgspec
import yaml
from msgspec import Struct

from rootward.model.series import Labels, MetricType

Role = Literal[
    "workload",
    "service",
    "pod",
    "replicaset",
    "job",
    "autoscaler",
    "attachment",
    "node",
    "hostname",
    "address",
    "store",
    "hint",
    "target",
]
"""What a label's value is the name of. `docs/topology.md` says how each finds its entity."""

Measured = Literal["resource", "waiting", "latency", "errors", "load", "volume", "other"]
NoEvidence = Literal["info", "clock", "offset", "bookkeeping", "rule", "alert"]
Finding = Literal[
    "rollout",
    "config_change",
    "oom_kill",
    "crash_loop",
    "down",
    "cpu_throttling",
    "memory_leak",
    "cache_misses",
    "lock_contention",
    "saturation",
    "pool_exhausted",
    "network",
    "retry_storm",
    "traffic_surge",
]

TOTAL_PARTS = ("_bucket", "_sum", "_count")
STATISTICS = (":p50", ":p90", ":p99", ":mean")
_PART = re.compile(f"({'|'.join((*TOTAL_PARTS, *STATISTICS))}|_max)$")


class _Entry(Struct, frozen=True, forbid_unknown_fields=True, dict=True):
    pass


class Metric(_Entry, frozen=True, array_like=True):
    type: Literal["counter", "gauge", "histogram", "any"]
    """A summary is a `histogram` too. With `any` the name and the values decide."""
    signal: Measured | NoEvidence
    harm: Literal["up", "down", "any"]
    title: str
    finding: Finding | None = None


class Rule(_Entry, frozen=True, eq=False):
    """Where an exporter's series say what they are about. `None` leaves it to the usual labels."""

    when: dict[str, str] = {}
    about: dict[str, Role] = {}
    stands_for: str | None = None
    caller: dict[str, Role] = {}
    callee: dict[str, Role] = {}
    uses: str | None = None
    peer_namespace: list[str] = []
    pod: list[str] | None = None
    namespace: list[str] | None = None
    node: list[str] | None = None
    version: list[str] | None = None
    node_address: list[str] = []
    owner: dict[str, str] = {}
    keeps: list[str] = []


class _Row(NamedTuple):
    name: re.Pattern[str]
    when: Mapping[str, str]
    metric: Metric


class Exporter(_Entry, frozen=True, eq=False):
    name: str = msgspec.field(name="exporter")
    source: str
    names: str
    metrics: dict[str, Metric]
    subjects: list[Rule] = []
    incidental: list[str] = []
    suffix: str = ""
    milliseconds: str = ""

    @cached_property
    def claims(self) -> re.Pattern[str]:
        return re.compile(self.names)

    @cached_property
    def rows(self) -> list[_Row]:
        keys = {key: key.split() for key in self.metrics}
        return [
            _Row(
                re.compile(f"(?:{name}){self.suffix}"),
                dict(condition.split("=", 1) for condition in conditions),
                self.metrics[key],
            )
            for key, (name, *conditions) in keys.items()
        ]


class Catalogue(_Entry, frozen=True):
    collectors: str
    exporters: str
    unnamed: str
    namespace: list[str]
    node: list[str]
    zone: list[str]
    version: list[str]
    incidental: list[str]
    subjects: list[Rule]
    failures: dict[str, str]
    client_errors: dict[str, str]
    known: list[Exporter]

    @cached_property
    def claims(self) -> re.Pattern[str]:
        """One test for the many names that are no exporter's."""
        return re.compile("|".join(exporter.names for exporter in self.known))


@cache
def catalogue() -> Catalogue:
    text = files(__package__).joinpath("catalogue.yaml").read_bytes()
    return msgspec.convert(yaml.load(text, yaml.CSafeLoader), Catalogue)


class Listing(NamedTuple):
    """What the catalogue has for one metric name."""

    exporter: Exporter | None = None
    rows: tuple[_Row, ...] = ()
    part: str = ""
    """The suffix by which the name is a part of a histogram."""

    def metric(self, labels: Labels) -> Metric | None:
        return next((row.metric for row in self.rows if fits(row.when, labels)), None)

    @property
    def metric_type(self) -> MetricType | None:
        """The same for all of a metric's series, whatever their labels."""
        match self.rows[0].metric.type if self.rows else "any":
            case "any":
                return None
            case "counter":
                return MetricType.COUNTER
            case _:
                return MetricType.COUNTER if self.part in TOTAL_PARTS else MetricType.GAUGE


def fits(conditions: Mapping[str, str], labels: Labels) -> bool:
    return all(re.fullmatch(value, labels.get(key, "")) for key, value in conditions.items())


@lru_cache(maxsize=8192)
def listing(name: str) -> Listing:
    """The first exporter with a row for the name, or else the first that claims it.

    >>> listing("pg_locks_count").metric_type.name
    'GAUGE'
    """
    family, claims = _PART.sub("", name), catalogue().claims
    if not (claims.fullmatch(name) or (family != name and claims.fullmatch(family))):
        return Listing()
    claiming = [
        one
        for one in catalogue().known
        if one.claims.fullmatch(name) or one.claims.fullmatch(family)
    ]
    for exporter in claiming:
        of_family = (row for row in exporter.rows if row.metric.type == "histogram")
        if rows := tuple(row for row in of_family if row.name.fullmatch(family)):
            return Listing(exporter, rows, name[len(family) :])
        if rows := tuple(row for row in exporter.rows if row.name.fullmatch(name)):
            return Listing(exporter, rows)
    return Listing(next(iter(claiming), None))
