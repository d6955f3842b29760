"""A node or zone whose members changed while their siblings elsewhere did not."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from statistics import median_low

import numpy as np

from rootward.diagnose.candidates.candidate import Candidate
from rootward.diagnose.candidates.contrast import Contrast
from rootward.diagnose.incident import Incident
from rootward.model.verdict import AT_OR_BEHIND, EntityKind
from rootward.topology.kinds import resource_of
from rootward.topology.placement import Placement, reporter_of

LEAST_STRAIN, FULL_STRAIN = 2.0, 4.5
"""Sizes. A busy job raises its node's load by less, and harms nobody."""
LEAST_EXCESS, FULL_EXCESS = 0.4, 1.1
"""Over the other nodes' size. They lose packets too when they talk to a bad one."""
LEAST_EVIDENCE = 0.3
"""Strain or confinement. With less, a place would only borrow the score of its victims."""
LEAST_TAKING = 2
"""As a multiple of a workload's usual use."""
_OF_A_PLACE = ("down", "network", "saturation")


class Places:
    def __init__(self, incident: Incident, placement: Placement) -> None:
        self._incident, series = incident, incident.series
        self._at: dict[EntityKind, list[str | None]] = {
            "node": [*map(placement.node_of, series)],
            "zone": [*map(placement.zone_of, series)],
        }
        self._nodes: defaultdict[tuple[EntityKind, str], set[str | None]] = defaultdict(set)
        self._hosted: defaultdict[tuple[EntityKind, str], set[str]] = defaultdict(set)
        reporters = [*map(reporter_of, series)]
        for kind, places in self._at.items():
            for place, node, service in {*zip(places, self._at["node"], reporters, strict=True)}:
                if place:
                    self._nodes[kind, place].add(node)
                    self._hosted[kind, place].add(service)
        self._monitored: set[str | None] = {one.service for one in series if one.is_node}
        self._signs = {finding: self._strongest_signs(finding) for finding in _OF_A_PLACE}
        self._contrasts = {kind: Contrast(incident, places) for kind, places in self._at.items()}
        self._members = {
            (kind, place): members
            for kind, contrast in self._contrasts.items()
            for place, members in contrast.standing_out().items()
        }

    def candidates(self, troubled: Sequence[int]) -> Iterator[Candidate]:
        names = self._incident.services
        strains = {at: max(self._strain(*at, one) for one in _OF_A_PLACE) for at in self._hosted}
        strained = {at for at, (strain, *_) in strains.items() if strain >= LEAST_EVIDENCE}
        for (kind, place), hosted in sorted(self._hosted.items()):
            nodes, members = self._nodes[kind, place], self._confined(kind, place)
            if kind == "zone" and None not in nodes and len(nodes) < 2:
                continue
            confinement = self._contrasts[kind].plainness(len(members))
            strain, finding, signs = strains[kind, place]
            if not strain:
                finding, signs = AT_OR_BEHIND, ()
            if max(strain, confinement) < LEAST_EVIDENCE or self._yields(kind, place, strained):
                continue
            series = (*signs, *members)
            entity: tuple[EntityKind, str] = kind, place
            waiting = set()
            if finding == "saturation" and (taker := self._taker(kind, place, signs[0])):
                entity = "service", self._incident.series[taker[0]].service
                # Its own callers suffer from it wherever it runs.
                waiting = self._incident.calls.above(int(self._incident.owner[taker[0]]))
                finding, series = "noisy_neighbour", (*taker, *series)
            for victim in troubled:
                near = {victim, *self._incident.calls.callees[victim]}
                is_placed = hosted & {names[one] for one in near} and victim not in waiting
                if is_placed and not self._contrasts[kind].is_hurt_elsewhere(names[victim], place):
                    yield Candidate(*entity, victim, finding, series, 0, strain, confinement)

    def _yields(self, kind: EntityKind, place: str, strained: set[tuple[EntityKind, str]]) -> bool:
        """A node to its strained zone, and a zone that is not strained to any place that is."""
        if kind == "node":
            return any(self._nodes[kind, place] < self._nodes[other] for other in strained)
        return bool(strained) and (kind, place) not in strained

    def _confined(self, kind: EntityKind, place: str) -> list[int]:
        """A series of each service that stands out there, unless another place fits them better."""
        members = self._members.get((kind, place), [])
        nodes = Counter(self._at["node"][at] for at in members)
        if kind == "zone":
            is_one_node = None not in nodes and 4 * max(nodes.values(), default=0) > 3 * len(
                members
            )
            return [] if is_one_node else members
        zone = self._at["zone"][members[0]] if members else None
        return [] if zone and len(self._confined("zone", zone)) > len(members) else members

    def _strongest_signs(self, finding: str) -> dict[str, int]:
        signs = self._incident.signs_of(finding)[::-1]
        return {one.service: at for at in signs if (one := self._incident.series[at]).is_node}

    def _strain(
        self, kind: EntityKind, place: str, finding: str
    ) -> tuple[float, str, tuple[int, ...]]:
        """From 0 to 1: what most of its nodes have, and the other nodes have not."""
        signs, own = self._signs[finding], self._nodes[kind, place] & self._monitored
        if not own & signs.keys():
            return 0, finding, ()
        size = self._incident.size

        def sizes(nodes: set[str | None]) -> list[float]:
            return [float(size[signs[one]]) if one in signs else 0 for one in nodes] or [0]

        # A node is held to its zone's other nodes too, or each of a bad zone would pass for bad.
        zones = [nodes for (of, _), nodes in self._nodes.items() if of == "zone" and own < nodes]
        others = max(median_low(sizes(nodes - own)) for nodes in [self._monitored, *zones])
        series = tuple(signs[node] for node in sorted(signs.keys() & own))
        usual = median_low(sizes(own))
        large = np.interp(usual, (LEAST_STRAIN, FULL_STRAIN), (0, 1))
        apart = np.interp(usual - others, (LEAST_EXCESS, FULL_EXCESS), (0, 1))
        return float(large * apart), finding, series

    def _taker(self, kind: EntityKind, place: str, sign: int) -> tuple[int, ...]:
        """The series of the workload whose use of what the node is short of rose most."""
        incident = self._incident
        wanted = resource_of(incident.series[sign].metric)
        uses = [
            at
            for at in incident.signs_of("saturation")
            if self._at[kind][at] == place
            and not incident.series[at].is_node
            and resource_of(incident.series[at].metric) == wanted
            and incident.seen.after[at] >= LEAST_TAKING * incident.seen.before[at]
        ]
        names = [incident.series[at].metric.partition("{")[0] for at in uses]
        alike = [at for at, name in zip(uses, names, strict=True) if name == names[0]]
        return (max(alike, key=incident.seen.change.item),) if alike else ()
