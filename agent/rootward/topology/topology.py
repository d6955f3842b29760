"""Keeps what every series of a stream is about. Labels are read once, when a series is new."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from rootward.model.naming import Naming, labels_of, written
from rootward.model.series import NAME, Labels, MetricType, Series
from rootward.topology.directory import Directory
from rootward.topology.layout import Layout
from rootward.topology.mentions import Claim, Mention, NodeAddress
from rootward.topology.reader import Reader
from rootward.topology.subjects import Subject

_EMPTY = Directory()


class _Group(Struct, gc=False, eq=False):
    """The series that share a subject."""

    subject: Subject
    service: str | None = None
    caller: str | None = None
    uses: str | None = None
    is_node: bool = False
    size: int = 0

    def take_names(self, name: Callable[[Mention], str | None], directory: Directory) -> bool:
        """Whether they have changed."""
        before, subject = (self.service, self.caller, self.uses, self.is_node), self.subject
        self.service, self.caller, self.uses = (
            name(one) if one else None for one in (subject.about, subject.caller, subject.uses)
        )
        self.is_node = bool(subject.about and directory.is_node(subject.about))
        return before != (self.service, self.caller, self.uses, self.is_node)


class Placed(NamedTuple):
    series: Series
    subject: Subject
    layout: Layout


class Topology:
    def __init__(self, naming: Naming) -> None:
        self.naming, self._reader = naming, Reader(naming)
        self.series: list[Series | None] = []
        """By position. A name may be provisional until `settle` has been called."""
        self._group_at: dict[int, _Group] = {}
        self._groups: dict[Subject, _Group] = {}
        self._claims: defaultdict[str | None, dict[Claim, int]] = defaultdict(dict)
        self._directories: dict[str | None, Directory] = {}
        self._unsettled: set[str | None] = set()

    def add(
        self, position: int, name: str, labels: Labels, metric_type: MetricType = MetricType.GAUGE
    ) -> None:
        """`name` is `written(labels)`, which the caller already has. No label may be empty."""
        subject, layout = self._reader.read(labels)
        group = self._group_at[position] = self._groups.get(subject) or self._open(subject)
        group.size += 1
        if layout.node_address:
            self._claim(subject.scope, _node_address(labels, layout))
        while position >= len(self.series):
            self.series.append(None)
        self.series[position] = Series(
            name,
            group.service or labels[NAME] or name,
            layout.metric(labels) or name,
            labels,
            labels[layout.pod] if layout.pod and not layout.is_outbound else None,
            self.naming.kind_of(labels) if self.naming.kinds else None,
            subject.scope,
            metric_type,
            group.caller,
            layout.process,
            layout.version,
            group.service is None and subject.about is not None,
            group.is_node,
            group.uses,
            layout.origin(labels),
        )

    def _open(self, subject: Subject) -> _Group:
        group = self._groups[subject] = _Group(subject)
        for claim in subject.claims:
            self._claim(subject.scope, claim)
        directory = self.directory(subject.scope)
        group.take_names(directory.name, directory)
        return group

    def _claim(self, scope: str | None, claim: Claim) -> None:
        counts = self._claims[scope]
        count = counts[claim] = counts.get(claim, 0) + 1
        if count == 1:
            self._unsettled.add(scope)

    def _withdraw(self, scope: str | None, claim: Claim) -> None:
        counts = self._claims[scope]
        counts[claim] -= 1
        if not counts[claim]:
            del counts[claim]
            self._unsettled.add(scope)
        if not counts:
            del self._claims[scope]

    def remove(self, positions: Iterable[int]) -> None:
        for position in positions:
            series, subject, layout = self.placed(position)
            if layout.node_address:
                self._withdraw(subject.scope, _node_address(series.labels, layout))
            self.series[position], group = None, self._group_at.pop(position)
            group.size -= 1
            if not group.size:
                del self._groups[subject]
                for claim in subject.claims:
                    self._withdraw(subject.scope, claim)
        self._reader.clear()

    def settle(self) -> list[int]:
        """Takes in what new series say of the others. Returns the positions that it renamed."""
        if not self._unsettled:
            return []
        namers = {}
        for scope in self._unsettled:
            self._directories.pop(scope, None)
            if claims := self._claims.get(scope):
                self._directories[scope] = Directory(claims)
            namers[scope] = cache(self.directory(scope).name)
        self._unsettled.clear()
        changed = {
            group
            for subject, group in self._groups.items()
            if subject.scope in namers
            and group.take_names(namers[subject.scope], self.directory(subject.scope))
        }
        renamed = (
            [at for at, group in self._group_at.items() if group in changed] if changed else []
        )
        for at in renamed:
            group, one = self._group_at[at], self.series[at]
            self.series[at] = one and replace(
                one,
                service=group.service or one.labels[NAME] or one.name,
                caller=group.caller,
                is_orphan=group.service is None and group.subject.about is not None,
                is_node=group.is_node,
                uses=group.uses,
            )
        return renamed

    def directory(self, scope: str | None) -> Directory:
        return self._directories.get(scope, _EMPTY)

    def placed(self, position: int) -> Placed:
        series = self.series[position]
        assert series is not None
        return Placed(series, *self._reader.read(series.labels))

    def in_scope(self, scope: str | None) -> Iterator[tuple[int, Placed]]:
        own = (at for at, group in self._group_at.items() if group.subject.scope == scope)
        return ((at, self.placed(at)) for at in own)

    def service_of(self, labels: Labels, scope: str | None) -> str | None:
        """For an alert, whose labels are read as those of a target."""
        stated = {key: value for key, value in labels.items() if value}
        subject, _ = Reader(self.naming).read(stated | {NAME: "up"})
        return self.directory(scope).name(subject.about) if subject.about else None


def _node_address(labels: Labels, layout: Layout) -> NodeAddress:
    return NodeAddress(labels[layout.node_address or ""], labels.get(layout.node or ""))


def read_together(labelled: Iterable[Labels], naming: Naming) -> list[Series]:
    """The series of a table, each read with what the others say."""
    topology = Topology(naming)
    for position, labels in enumerate(labelled):
        stated = {key: value for key, value in labels.items() if value or key == NAME}
        topology.add(position, written(labels), stated)
    topology.settle()
    return list(filter(None, topology.series))


def series_of(column: str) -> Series:
    """One column by itself: `service/metric`, `metric{labels}` or a bare name."""
    if labels := labels_of(column):
        return read_together([labels], Naming())[0]
    service, _, metric = column.partition("/")
    return Series(column, service, metric) if service and metric else Series(column, column, column)
