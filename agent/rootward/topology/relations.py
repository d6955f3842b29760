"""Where each workload runs, and whom it calls."""

from collections import defaultdict
from collections.abc import Container, Iterable
from typing import Literal

from msgspec import Struct

from rootward.model.series import Series
from rootward.topology.calls import calls_of
from rootward.topology.names import unqualified
from rootward.topology.topology import Topology
from rootward.topology.versions import TEMPLATE_HASH, container_of, version_of


class Entity(Struct, kw_only=True):
    kind: Literal["service", "dependency"] = "dependency"
    """A dependency takes part in calls, but reports nothing itself."""
    pods: dict[str, str | None] = {}
    """Each with its node."""
    versions: list[str] = []
    callees: set[str] = set()


class Relations(Struct, frozen=True):
    workloads: dict[str, Entity]
    nodes: dict[str, str | None]
    """Each with its zone."""

    @property
    def zones(self) -> list[str]:
        return sorted(set(filter(None, self.nodes.values())))


def relations_of(topology: Topology, scope: str | None, ignored: Container[int] = ()) -> Relations:
    """`ignored` holds the positions of series that are no sign of a workload by themselves."""
    directory = topology.directory(scope)
    workloads: defaultdict[str, Entity] = defaultdict(Entity)
    nodes: dict[str, str | None] = {}
    active: defaultdict[str, list[Series]] = defaultdict(list)
    for at, placed in topology.in_scope(scope):
        series, subject, layout = placed
        if subject.about is None or series.is_orphan:
            continue
        is_node, node = series.is_node, series.origin.node
        if node := series.service if is_node else node and directory.node(node):
            nodes[node] = nodes.get(node) or series.origin.zone
        if is_node:
            continue
        reporter = series.caller if layout.is_outbound else series.service
        if reporter and (pod := series.origin.pod):
            workloads[reporter].pods[pod] = workloads[reporter].pods.get(pod) or node or None
        if at in ignored:
            continue
        active[series.service].append(series)
        if reporter:
            workloads[reporter].kind = "service"
        for caller, callee in calls_of(series):
            workloads[caller].callees.add(callee)
            active.setdefault(caller, [])
            active.setdefault(callee, [])
    for name, own in active.items():
        workloads[name].versions = _versions(own)
    return Relations(
        {name: workloads[name] for name in sorted(active)}, dict(sorted(nodes.items()))
    )


def _versions(own: Iterable[Series]) -> list[str]:
    """By the one label that speaks best for the workload, and not for a sidecar."""
    by_source = defaultdict(set)
    for series in own:
        if version := version_of(series):
            is_sidecar = container_of(series) not in ("", unqualified(series.service))
            by_source[version[0] == TEMPLATE_HASH, is_sidecar, version[0]].add(version[1])
    return sorted(by_source[min(by_source)]) if by_source else []
