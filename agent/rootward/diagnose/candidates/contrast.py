"""Compares the pods of each service that run in different places."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from rootward.diagnose.incident import Incident
from rootward.diagnose.screen import sureness
from rootward.model.series import Series, Signal
from rootward.topology.placement import reporter_of

CONTRAST = 1.5
"""Pods stand out when the least hurt of them is hurt this much more than any sibling."""


class Contrast:
    def __init__(self, incident: Incident, places: Sequence[str | None]) -> None:
        """`places` has the node, or the zone, of each series."""
        self._incident, self._places = incident, places
        self._hurt = incident.seen.change * incident.kinds.harm
        alike = defaultdict(list)
        symptoms = np.isin(incident.kinds.signal, (Signal.LATENCY, Signal.ERRORS))
        for at in np.flatnonzero(symptoms & incident.screened.judged).tolist():
            if places[at]:
                alike[measured_alike(incident.series[at])].append(at)
        is_sure = sureness(incident.size * incident.follows) * incident.is_worse > 0.5
        self._views: defaultdict[str, list[list[int]]] = defaultdict(list)
        """By service, each symptom that it has, as the series of its pods from the most hurt."""
        for (service, *_), siblings in alike.items():
            siblings.sort(key=lambda at: -self._hurt[at])
            if is_sure[siblings[0]] and len({places[at] for at in siblings}) > 1:
                self._views[service].append(siblings)

    def standing_out(self) -> dict[str, list[int]]:
        """By place, a series for each service that fares worse there than everywhere else."""
        places, found = self._places, defaultdict(list)
        for views in self._views.values():
            leads = [view[0] for view in views if self._stands_out(view)]
            for place, count in Counter(places[at] or "" for at in leads).items():
                # Among many series, some stand out by chance.
                if 2 * count >= len(views):
                    there = (at for at in leads if places[at] == place)
                    found[place].append(max(there, key=self._incident.size.item))
        return found

    def plainness(self, standing_out: int) -> float:
        """From 0 to 1. One service has a bad pod, and two of many can stand out by chance."""
        return (2 / len(self._views)) ** 2 if standing_out == 2 else float(standing_out > 2)

    def is_hurt_elsewhere(self, service: str, place: str) -> bool:
        """Whether the requests that it serves fare about as badly in every other place."""
        verdicts = []
        for view in self._views.get(service, []):
            inside, outside = self._parted(view, place)
            if inside and self._incident.series[view[0]].service == service:
                verdicts.append(CONTRAST * min(outside) > max(inside))
        return 2 * sum(verdicts) > len(verdicts)

    def _stands_out(self, view: list[int]) -> bool:
        inside, outside = self._parted(view, self._places[view[0]])
        return min(inside) > CONTRAST * max(*outside, 0)

    def _parted(self, view: list[int], place: str | None) -> tuple[list[float], list[float]]:
        inside = [self._hurt[at] for at in view if self._places[at] == place]
        return inside, [self._hurt[at] for at in view if self._places[at] != place]


def measured_alike(series: Series) -> tuple[str, str, str | None, str]:
    """Equal for one measurement on each pod of a service, or on each node."""
    if series.is_node:
        return "", "", None, _unplaced(series).replace(f'"{series.service}"', "")
    return reporter_of(series), series.service, series.caller, _unplaced(series)


def _unplaced(series: Series) -> str:
    """Its metric without the values that say where it ran."""
    origin = series.origin
    return series.metric.replace(f'"{origin.node}"', "").replace(f'"{origin.zone}"', "")
