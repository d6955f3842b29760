"""Orders the series by how much an analysis would miss them."""

from collections import Counter
from collections.abc import Hashable, Iterable

import numpy as np

from rootward.diagnose.features import MANY_METRICS
from rootward.diagnose.scene import Scene
from rootward.model.arrays import Floats, Ints, Mask
from rootward.model.series import Signal
from rootward.model.verdict import Diagnosis

_LEADING = 4


def by_priority(scene: Scene, diagnosis: Diagnosis) -> Ints:
    """Several queues take turns, so that any number of series from the front is a fair sample.

    The strongest alone would not do: a suspect is also judged by its series that stayed calm.
    """
    incident, series = scene.incident, scene.incident.series
    owner, signal = incident.owner, incident.kinds.signal
    strength = incident.size * (1 + incident.follows)
    order = np.argsort(-strength, kind="stable")
    ranked = [incident.index[e.service] for e in diagnosis.ranking if e.service in incident.index]
    entities = {(entry.kind, entry.service) for entry in diagnosis.ranking[:_LEADING]}
    accounts = [one for one in scene.candidates if one.entity in entities]
    is_leading = np.isin(owner, [*ranked[:_LEADING], incident.front])
    is_ranked = np.isin(owner, [*ranked, incident.front, *(one.via for one in accounts)])
    names = [one.metric.partition("{")[0] for one in series]

    def firsts(among: Mask, keys: Iterable[Hashable], each: int = 1, by: Ints = order) -> Ints:
        keyed, seen = [*keys], Counter[Hashable]()
        kept = []
        for at in by[among[by]].tolist():
            seen[keyed[at]] += 1
            if seen[keyed[at]] <= each:
                kept.append(at)
        return np.array(kept, np.intp)

    def only(among: Mask, by: Ints = order) -> Ints:
        return by[among[by]]

    owners = owner.tolist()
    of_metric = np.zeros(len(series), bool)
    of_metric[firsts(incident.screened.judged, zip(owners, names, strict=True))] = True
    is_request = signal == Signal.REQUESTS
    busiest = np.argsort(-np.nan_to_num(incident.seen.before), kind="stable")
    queues = [
        (only(strength > 0), 1),
        (firsts(of_metric & is_leading, owners, MANY_METRICS), 1),
        (firsts(of_metric & is_ranked, owners, MANY_METRICS), 3),
        (only(is_request & is_leading, busiest), 3),
        (only(is_request & is_ranked, busiest), 4),
        (firsts(is_request, owners, by=busiest), 4),
        (firsts(incident.kin, owners), 3),
        (only(is_leading), 4),
        (order, 20),
    ]
    turn: Floats = np.full(len(series), np.inf)
    for queue, wait in queues:
        turn[queue] = np.minimum(turn[queue], wait * np.arange(1, len(queue) + 1))
    places = {one.name: at for at, one in enumerate(series)}
    cited = [places[found.name] for entry in diagnosis.ranking for found in entry.evidence]
    needed = [incident.outcome, *cited, *(at for one in accounts for at in one.series)]
    return np.array([*dict.fromkeys([*needed, *np.argsort(turn, kind="stable").tolist()])], np.intp)
