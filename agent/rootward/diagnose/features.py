"""What speaks for or against each candidate. `weights.json` says how much each feature counts."""

from collections.abc import Callable
from functools import wraps

import numpy as np

from rootward.diagnose.candidates.candidate import Candidate
from rootward.diagnose.scene import Scene
from rootward.diagnose.screen import FAINT, sureness
from rootward.diagnose.structure import changed_ancestors, shares
from rootward.diagnose.traffic import APART
from rootward.model.arrays import Floats
from rootward.model.series import Signal

Feature = Callable[[Scene], Floats]
"""Gives one value for each candidate."""

OFF_TRAIL = 0.75
WHOLE_GRAPH = 5
"""Services. A graph with fewer is probably only a part."""
MANY_METRICS = 25
"""An exporter with hundreds has mostly settings and idle counts, which never move."""


def _of_service(feature: Feature) -> Feature:
    """A candidate takes the value of the service by way of which it hurts the outcome."""
    return wraps(feature)(lambda scene: feature(scene)[[one.via for one in scene.candidates]])


def _serves(candidate: Candidate) -> bool:
    """Whether `via` can serve requests, which a node can't."""
    return candidate.kind != "node" or candidate.finding is not None


@_of_service
def breadth(scene: Scene) -> Floats:
    """How many of its metrics moved with the outcome, and how far. More pods add nothing."""
    incident = scene.incident
    moved, best = incident.size * incident.follows, dict[tuple[int, str], float]()
    for at in np.flatnonzero(incident.screened.judged | incident.silent).tolist():
        metric = int(incident.owner[at]), incident.series[at].metric.partition("{")[0]
        best[metric] = max(best.get(metric, 0), moved[at])
    owners = np.array([owner for owner, _ in best], np.intp)
    totals = np.bincount(owners, [*best.values()], len(incident.services))
    # Among many metrics, more move by chance.
    counts = np.bincount(owners, minlength=len(totals)).clip(1, MANY_METRICS)
    return np.asarray(np.log1p(np.log1p(totals / np.sqrt(counts))))


@_of_service
def symptom(scene: Scene) -> Floats:
    """Its own change in series of the outcome's kind, over the best on the outcome's traffic."""
    incident, trail, explained = scene.incident, scene.trail, scene.explained
    own = incident.greatest(explained.left * incident.follows * incident.kin)
    # What is written off in full still sets the scale, or its remnant would be the best.
    is_effect = incident.siblings | (incident.kin & (explained.part >= 1))
    effects = incident.size * incident.follows * is_effect
    best = max(own[scene.traffic.unshared < APART].max(), effects.max())
    relative = own / (np.maximum(own, best) + FAINT) * (1 - OFF_TRAIL * trail.elsewhere)
    return np.asarray(np.maximum(relative, trail.implied * trail.is_called))


@_of_service
def resource(scene: Scene) -> Floats:
    """Its own change in a resource, unless the trouble is known to begin elsewhere."""
    incident, trail = scene.incident, scene.trail
    # A resource can be ill long before the outcome is, so it need not follow closely.
    weight = incident.is_resource * (1 + incident.follows) / 2
    # A metric of no known kind may be a resource too.
    weight += ((incident.kinds.signal == Signal.OTHER) & ~incident.kin) * incident.follows / 2
    own = scene.explained.left * weight
    return np.asarray(np.log1p(incident.greatest(own)) * (1 - OFF_TRAIL * trail.elsewhere))


def blind_strain(scene: Scene) -> Floats:
    """It has no series of the outcome's kind to show a symptom, but a resource follows closely."""
    incident = scene.incident
    is_blind = incident.greatest(incident.kin & incident.screened.judged) == 0
    closely = sureness(incident.size) * incident.follows**2 * incident.is_resource
    strain = incident.greatest(closely) * is_blind * (1 - scene.trail.elsewhere)
    return np.array([strain[one.via] * _serves(one) for one in scene.candidates])


@_of_service
def apart(scene: Scene) -> Floats:
    """How little of the outcome's traffic it shares, unless measured calls lead to it."""
    # A graph that was given also has calls that the outcome's visitors never make.
    is_measured = scene.incident.greatest(scene.incident.caller >= 0) > 0
    return np.asarray(scene.traffic.unshared * ~(scene.trail.is_called & is_measured))


def uncalled(scene: Scene) -> Floats:
    """The outcome's calls are known, and none leads to it."""
    trail = scene.trail
    is_off = (not trail.is_called[one.via] and _serves(one) for one in scene.candidates)
    is_whole = trail.is_known and len(scene.incident.calls.linked) >= WHOLE_GRAPH
    return np.asarray(np.fromiter(is_off, float) * is_whole)


@_of_service
def changed_ancestor(scene: Scene) -> Floats:
    """A trusted graph shows that its own mechanism changed, and that this reaches the outcome."""
    share = np.nan_to_num(shares(scene.incident, scene.structure))
    return changed_ancestors(scene.incident, scene.structure) * (1 + share)


def added_load(scene: Scene) -> Floats:
    return np.array([one.load for one in scene.candidates], float)


def strained_place(scene: Scene) -> Floats:
    return np.array([one.strain for one in scene.candidates], float)


def confined_to_place(scene: Scene) -> Floats:
    return np.array([one.confinement for one in scene.candidates], float)


FEATURES: tuple[Feature, ...] = (
    breadth,
    symptom,
    resource,
    blind_strain,
    apart,
    uncalled,
    changed_ancestor,
    added_load,
    strained_place,
    confined_to_place,
)
NAMES = tuple(feature.__name__ for feature in FEATURES)


def feature_table(scene: Scene) -> Floats:
    """`[candidate, feature]`"""
    return np.transpose([feature(scene) for feature in FEATURES])
