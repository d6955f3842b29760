"""From candidates to entities, each with its probability of being the cause."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from rootward.diagnose.candidates.candidate import Candidate
from rootward.diagnose.features import NAMES
from rootward.diagnose.scene import Scene
from rootward.diagnose.structure import changed_ancestors
from rootward.diagnose.weights import Weights
from rootward.model.arrays import Floats

LEAST_ODDS = 0.05
"""Of a second cause, against the first."""
LEAST_PART = 0.25
"""Of the outcome's trouble, for a second cause."""


class Suspect(NamedTuple):
    probability: float
    candidates: list[Candidate]
    """The likeliest first."""

    @property
    def best(self) -> Candidate:
        return self.candidates[0]


class Odds(NamedTuple):
    suspects: list[Suspect]
    """The likeliest first."""
    causes: list[Suspect]
    """The first and those that had faults of their own beside it, or the changed ancestors."""
    unmonitored: float
    """The probability that the cause is none of them."""


def odds_in(scene: Scene, table: Floats, weights: Weights) -> Odds:
    """`table` is the scene's `feature_table`."""
    scores = np.append(table @ [weights.features[name] for name in NAMES], weights.unmonitored)
    odds = np.exp(scores - scores.max())
    # Rounded, so that a series' units can't reorder equals. Names settle only exact ties.
    chances = [float(f"{chance:.7g}") for chance in odds / odds.sum()]
    by_entity = defaultdict(list)
    for at in sorted(range(len(scene.candidates)), key=lambda at: -chances[at]):
        by_entity[scene.candidates[at].entity].append(at)
    suspects = (
        Suspect(sum(chances[at] for at in own), [scene.candidates[at] for at in own])
        for own in by_entity.values()
    )
    ordered = sorted(suspects, key=lambda one: (-one.probability, one.best.entity))
    return Odds(ordered, _joint_causes(scene, ordered) if ordered else [], chances[-1])


def _joint_causes(scene: Scene, suspects: list[Suspect]) -> list[Suspect]:
    first, *others = suspects
    if first.best.finding:
        return [first]
    proven = changed_ancestors(scene.incident, scene.structure)
    # Changed ancestors act together, so it is their sum that must beat the first.
    together = [one for one in suspects if proven[one.best.via] and not one.best.finding]
    if sum(one.probability for one in together) >= first.probability:
        return together
    for other in others[:2]:
        is_likely = not other.best.finding and other.probability >= LEAST_ODDS * first.probability
        if is_likely and _are_independent(scene, first.best.via, other.best.via):
            return [first, other]
    return [first]


def _are_independent(scene: Scene, one: int, other: int) -> bool:
    """Their troubles add up to the outcome's, or they lie on separate branches of its calls."""
    trail, calls, pair = scene.trail, scene.incident.calls, [one, other]
    if trail.arises[pair].min() < LEAST_PART or scene.incident.front in pair:
        return False
    if one in calls.below(other) or other in calls.below(one):
        return False
    # Trouble on many branches at once has a common cause.
    if {at for at in trail.reached if trail.arises[at] >= LEAST_PART} == {one, other}:
        return True
    return bool(abs(trail.arises[pair].sum() - 1) < LEAST_PART)
