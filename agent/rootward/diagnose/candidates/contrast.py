"""Which services' pods fare worse in one place than everywhere else."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from rootward.diagnose.incident import Incident
from rootward.diagnose.screen import sureness
from rootward.model.series import Signal
from rootward.topology.placement import reporter_of

CONTRAST = 1.5
"""Pods stand out when the least hurt of them is hurt this much more than any sibling."""


def standing_out(incident: Incident, places: Sequence[str | None]) -> dict[str, dict[str, int]]:
    """By place, the services that stand out there, each with a series that shows it.

    `places` has the node, or the zone, of each series.
    """
    hurt = incident.seen.change * incident.kinds.harm
    is_sure = sureness(incident.size * incident.follows) * incident.is_worse > 0.5
    votes: defaultdict[str, list[tuple[str | None, int]]] = defaultdict(list)
    for service, siblings in _siblings(incident, places):
        worst = max(siblings, key=hurt.item)
        outside = [hurt[at] for at in siblings if places[at] != places[worst]]
        if is_sure[worst] and outside:
            inside = min(hurt[at] for at in siblings if places[at] == places[worst])
            stands_out = inside > CONTRAST * max(*outside, 0)
            votes[service].append((places[worst] if stands_out else None, worst))
    found: defaultdict[str, dict[str, int]] = defaultdict(dict)
    for service, own in votes.items():
        for place, count in Counter(place for place, _ in own).items():
            # Among many series, some stand out by chance.
            if place and 2 * count >= len(own):
                there = (at for one, at in own if one == place)
                found[place][service] = max(there, key=incident.size.item)
    return found


def _siblings(incident: Incident, places: Sequence[str | None]) -> list[tuple[str, list[int]]]:
    """The series that give the same latency or errors for each pod of a service."""
    symptoms = np.isin(incident.kinds.signal, (Signal.LATENCY, Signal.ERRORS))
    alike = defaultdict(list)
    for at in np.flatnonzero(symptoms & incident.screened.judged).tolist():
        if places[at]:
            one = incident.series[at]
            metric = one.metric.replace(f'"{one.origin.node}"', "").replace(
                f'"{one.origin.zone}"', ""
            )
            alike[reporter_of(one), one.service, one.caller, metric].append(at)
    return [(service, series) for (service, *_), series in alike.items()]
