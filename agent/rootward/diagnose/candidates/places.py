"""A node or zone whose members changed while their siblings elsewhere did not."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from statistics import median_low

import numpy as np

from rootward.diagnose.candidates.candidate import Candidate
from rootward.diagnose.incident import Incident
from rootward.diagnose.screen import sureness
from rootward.model.series import Signal
from rootward.model.verdict import AT_OR_BEHIND, EntityKind
from rootward.topology.kinds import resource_of
from rootward.topology.placement import Placement, reporter_of

CONTRAST = 1.5
"""Pods stand out when the least hurt of them is hurt this much more than any sibling."""
LEAST_STRAIN, FULL_STRAIN = 2.0, 4.5
"""Sizes. A busy job raises its node's load by less, and harms nobody."""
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
        self._standing_out = {kind: self._contrasts(kind) for kind in self._at}

    def candidates(self, troubled: Sequence[int]) -> Iterator[Candidate]:
        names = self._incident.services
        for (kind, place), hosted in sorted(self._hosted.items()):
            nodes, members = self._nodes[kind, place], self._standing_out[kind].get(place, {})
            if kind == "zone" and None not in nodes and len(nodes) < 2:
                continue
            confinement = float(np.clip((len(members) - 1) / 2, 0, 1))
            strain, finding, signs = max(self._strain(kind, place, one) for one in _OF_A_PLACE)
            strain = float(np.interp(strain, (LEAST_STRAIN, FULL_STRAIN), (0, 1)))
            if not strain:
                finding, signs = AT_OR_BEHIND, ()
            if not (strain or confinement):
                continue
            series = (*signs, *members.values())
            entity: tuple[EntityKind, str] = kind, place
            waiting = set()
            if finding == "saturation" and (taker := self._taker(kind, place, signs[0])):
                entity = "service", self._incident.series[taker[0]].service
                # Its own callers suffer from it wherever it runs.
                waiting = self._incident.calls.above(int(self._incident.owner[taker[0]]))
                finding, series = "noisy_neighbour", (*taker, *series)
            for victim in troubled:
                near = {victim, *self._incident.calls.callees[victim]}
                if hosted & {names[one] for one in near} and victim not in waiting:
                    yield Candidate(*entity, victim, finding, series, 0, strain, confinement)

    def _strongest_signs(self, finding: str) -> dict[str, int]:
        signs = self._incident.signs_of(finding)[::-1]
        return {one.service: at for at in signs if (one := self._incident.series[at]).is_node}

    def _strain(
        self, kind: EntityKind, place: str, finding: str
    ) -> tuple[float, str, tuple[int, ...]]:
        """What most of its nodes have, and the other nodes have not."""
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
        return median_low(sizes(own)) - others, finding, series

    def _contrasts(self, kind: EntityKind) -> dict[str, dict[str, int]]:
        """By place, the services whose pods there stand out, each with a series that shows it."""
        incident, places = self._incident, self._at[kind]
        symptoms = np.isin(incident.kinds.signal, (Signal.LATENCY, Signal.ERRORS))
        hurt = incident.seen.change * incident.kinds.harm
        is_sure = sureness(incident.size * incident.follows) * incident.is_worse > 0.5
        views = defaultdict(list)
        for at in np.flatnonzero(symptoms & incident.screened.judged).tolist():
            if places[at]:
                one = incident.series[at]
                shown = one.metric.replace(f'"{places[at]}"', "") if not one.pod else one.metric
                views[reporter_of(one), one.service, one.caller, shown].append(at)
        votes: defaultdict[str, list[tuple[str | None, int]]] = defaultdict(list)
        for (service, *_), pods in views.items():
            worst = max(pods, key=hurt.item)
            outside = [hurt[at] for at in pods if places[at] != places[worst]]
            if is_sure[worst] and outside:
                inside = min(hurt[at] for at in pods if places[at] == places[worst])
                stands_out = inside > CONTRAST * max(*outside, 0)
                votes[service].append((places[worst] if stands_out else None, worst))
        found: defaultdict[str, dict[str, int]] = defaultdict(dict)
        for service, own in votes.items():
            # Among many series, some stand out by chance.
            for place, count in Counter(place for place, _ in own).items():
                if place and 2 * count >= len(own):
                    there = (at for one, at in own if one == place)
                    found[place][service] = max(there, key=incident.size.item)
        return found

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
        ]
        names = [incident.series[at].metric.partition("{")[0] for at in uses]
        alike = [at for at, name in zip(uses, names, strict=True) if name == names[0]]
        return (max(alike, key=incident.seen.change.item),) if alike else ()
