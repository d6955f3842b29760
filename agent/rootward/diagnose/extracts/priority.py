"""Orders the series by how much an analysis would miss them."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import chain

import numpy as np

from rootward.diagnose.features import MANY_METRICS
from rootward.diagnose.incident import Incident
from rootward.diagnose.scene import Scene
from rootward.model.arrays import Mask
from rootward.model.series import Signal
from rootward.model.verdict import RankedService

_LEADING = 3

Queue = tuple[list[int], int]
"""Series, and the number of turns that each waits after the one before."""


def by_priority(scene: Scene, ranking: Sequence[RankedService]) -> list[int]:
    """What the leading entries rest on, and then several queues in turns. Some come twice."""
    incident = scene.incident
    places, index = {one.name: at for at, one in enumerate(incident.series)}, incident.index
    cited = [[places[one.name] for one in (*e.evidence, *e.path_evidence)] for e in ranking]
    leading = {(entry.kind, entry.service) for entry in ranking[:_LEADING]}
    candidates = [one for one in scene.candidates if one.entity in leading]
    grounds = [*chain(*cited[:1], *(one.series for one in candidates))]
    ranked = [index[entry.service] for entry in ranking if entry.service in index]
    services = dict.fromkeys([*ranked[:2], incident.front, *ranked, *(c.via for c in candidates)])

    turn = np.full(len(incident.series), np.inf)
    for queue, wait in [
        ([*chain(*cited)], 3),
        *_of_suspects(scene, [*services]),
        *_of_surroundings(incident, [*services][: _LEADING + 1], grounds),
    ]:
        turn[queue] = np.minimum(turn[queue], wait * np.arange(1, len(queue) + 1))
    return [incident.outcome, *chain(*cited[:_LEADING]), *grounds, *turn.argsort(kind="stable")]


def strongest_of_each(incident: Incident, among: Mask, keys: Sequence[Hashable]) -> list[int]:
    """One series for each key, the strongest first."""
    found: dict[Hashable, int] = {}
    for at in _strongest_first(incident, among):
        found.setdefault(keys[at], at)
    return [*found.values()]


def _strongest_first(incident: Incident, among: Mask) -> list[int]:
    order = np.argsort(-incident.size * (1 + incident.follows), kind="stable")
    return [*order[among[order]].tolist()]


def _of_suspects(scene: Scene, services: Sequence[int]) -> Iterator[Queue]:
    incident, owners = scene.incident, scene.incident.owner.tolist()
    names = (one.metric.partition("{")[0] for one in incident.series)
    is_judged = incident.screened.judged | incident.silent
    of_metric = strongest_of_each(incident, is_judged, [*zip(owners, names, strict=True)])
    yield [at for at in of_metric if incident.size[at] > 0], 2
    yield _strongest_first(incident, incident.size > 0), 3
    # A suspect's strongest change may be another's doing, and then a weaker one counts.
    left = scene.explained.left * (1 + incident.follows)
    kinds = incident.is_resource, incident.kin
    changes = (left * kind * (incident.owner == one) for one in services for kind in kinds)
    yield [int(own.argmax()) for own in changes if own.any()], 3
    # It is also judged by its metrics that stayed calm.
    metrics = defaultdict(list)
    for at in of_metric:
        metrics[owners[at]].append(at)
    yield [at for one in services for at in metrics[one][:MANY_METRICS]], 1


def _of_surroundings(
    incident: Incident, services: Sequence[int], grounds: Sequence[int]
) -> Iterator[Queue]:
    series, owners, signal = incident.series, incident.owner.tolist(), incident.kinds.signal
    # The trouble is followed along the calls.
    is_symptom = np.isin(signal, (Signal.LATENCY, Signal.ERRORS)) & (incident.size > 0)
    yield strongest_of_each(incident, is_symptom, [*zip(owners, signal.tolist(), strict=True)]), 3
    calls = incident.calls
    near = [one for at in services for one in calls.callees[at] | calls.callers[at]]
    yield strongest_of_each(incident, incident.kin & np.isin(incident.owner, near), owners), 3
    # A node stands out only beside the others, and a pod beside its siblings.
    yield strongest_of_each(incident, np.array([one.is_node for one in series]), owners), 3
    shown = {(series[at].service, series[at].metric) for at in grounds}
    yield [at for at, one in enumerate(series) if (one.service, one.metric) in shown], 3
