"""Fits the weights to incidents whose causes are known."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from rootward.diagnose.candidates.candidate import Candidate
from rootward.diagnose.confidence import grounds_of
from rootward.diagnose.features import NAMES
from rootward.diagnose.odds import joint_causes, suspects_in
from rootward.diagnose.scene import Scene
from rootward.diagnose.weights import Weights
from rootward.model.arrays import Floats

RIDGE = 0.0003
UNFORESEEABLE = 0.05
"""The share of causes that no feature points to, which would otherwise bend the fit."""


@dataclass(frozen=True)
class Example:
    scene: Scene
    table: Floats
    """The scene's `feature_table`."""
    causes: frozenset[str]
    """Their names. If no candidate has one, the cause is unmonitored."""
    is_traffic: bool
    weight: float

    def is_cause(self, candidate: Candidate) -> bool:
        return candidate.name in self.causes and (candidate.kind == "traffic") == self.is_traffic


def fitted(examples: Sequence[Example]) -> Weights:
    features = _conditional_logit(examples)
    return Weights(features, _calibration(examples, features))


def _conditional_logit(examples: Sequence[Example]) -> dict[str, float]:
    table = np.vstack([one.table for one in examples])
    marks = [[*map(one.is_cause, one.scene.candidates)] for one in examples]
    is_right = np.concatenate([[*own, not any(own)] for own in marks])
    sizes = np.array([len(one.table) for one in examples])
    starts, owner = sizes.cumsum() - sizes, np.repeat(np.arange(len(sizes)), sizes)
    shares = _shares(examples)

    def loss(weights: Floats) -> tuple[float, Floats]:
        scores = table @ weights
        odds = np.exp(scores - np.maximum.reduceat(scores, starts)[owner])
        chances = odds / np.add.reduceat(odds, starts)[owner]
        right = np.add.reduceat(chances * is_right, starts)
        likelihood = (1 - UNFORESEEABLE) * right + UNFORESEEABLE / sizes
        pull = shares * (1 - UNFORESEEABLE) / likelihood
        slopes = chances * (right[owner] - is_right) * pull[owner]
        return -shares @ np.log(likelihood), slopes @ table

    return _minimised(loss, NAMES)


def _calibration(examples: Sequence[Example], features: dict[str, float]) -> dict[str, float]:
    ranked = [one for one in examples if one.scene.candidates]
    causes = [joint_causes(one.scene, suspects_in(one.scene, features)) for one in ranked]
    grounds = [grounds_of(one.scene, own) for one, own in zip(ranked, causes, strict=True)]
    table = np.array([[*own.values()] for own in grounds])
    is_right = np.array(
        [one.is_cause(own[0].best) for one, own in zip(ranked, causes, strict=True)]
    )
    shares = _shares(ranked)

    def loss(weights: Floats) -> tuple[float, Floats]:
        scores = table @ weights
        likelihood = log_expit(np.where(is_right, scores, -scores))
        return -shares @ likelihood, (shares * (expit(scores) - is_right)) @ table

    return _minimised(loss, [*grounds[0]])


def _shares(examples: Sequence[Example]) -> Floats:
    weights = np.array([one.weight for one in examples])
    shares: Floats = weights / weights.sum()
    return shares


def _minimised(
    loss: Callable[[Floats], tuple[float, Floats]], names: Sequence[str]
) -> dict[str, float]:
    def penalised(weights: Floats) -> tuple[float, Floats]:
        value, slopes = loss(weights)
        return value + RIDGE * weights @ weights, slopes + 2 * RIDGE * weights

    result = minimize(penalised, np.zeros(len(names)), jac=True, method="BFGS")
    return {name: round(float(weight), 2) for name, weight in zip(names, result.x, strict=True)}
