"""Fits the weights to incidents whose causes are known."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logsumexp

from rootward.diagnose.candidates.candidate import Candidate
from rootward.diagnose.confidence import Grounds, grounds_of
from rootward.diagnose.features import NAMES
from rootward.diagnose.odds import odds_in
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

    @property
    def is_monitored(self) -> bool:
        return any(map(self.is_cause, self.scene.candidates))


def fitted(examples: Sequence[Example]) -> Weights:
    """The order is fitted first and alone, since the need to say "none" would distort it."""
    ranked = [one for one in examples if one.scene.candidates]
    order = _conditional_logit([one for one in ranked if one.is_monitored])
    features = dict(zip(NAMES, order.tolist(), strict=True))
    weights = Weights(features, _unmonitored(ranked, order), {})
    # With no trouble and no cause there is nothing to be confident of, and none is ever named.
    troubled = [one for one in ranked if one.causes or one.scene.incident.screened.outcome_changed]
    return Weights(features, weights.unmonitored, _calibration(troubled, weights))


def _conditional_logit(examples: Sequence[Example]) -> Floats:
    table = np.vstack([one.table for one in examples])
    is_right = np.array([one.is_cause(own) for one in examples for own in one.scene.candidates])
    sizes = np.array([len(one.table) for one in examples])
    starts, owner = sizes.cumsum() - sizes, np.repeat(np.arange(len(sizes)), sizes)

    def likelihood(weights: Floats) -> Floats:
        scores = table @ weights
        odds = np.exp(scores - np.maximum.reduceat(scores, starts)[owner])
        right = np.add.reduceat(odds * is_right, starts) / np.add.reduceat(odds, starts)
        return np.asarray((1 - UNFORESEEABLE) * right + UNFORESEEABLE / sizes)

    return _likeliest(likelihood, len(NAMES), examples)


def _unmonitored(examples: Sequence[Example], order: Floats) -> float:
    totals = np.array([logsumexp(one.table @ order) for one in examples])
    signs = np.array([1 if one.is_monitored else -1 for one in examples])
    return float(_likeliest(lambda score: expit(signs * (totals - score)), 1, examples)[0])


def _calibration(examples: Sequence[Example], weights: Weights) -> Grounds:
    grounds, marks = [], []
    for one in examples:
        odds = odds_in(one.scene, one.table, weights)
        grounds.append(grounds_of(one.scene, odds))
        marks.append(one.is_cause(odds.causes[0].best))
    tables = [np.array([[*own[model].values()] for own in grounds]) for model in grounds[0]]
    ends, is_right = np.cumsum([table.shape[1] for table in tables]), np.array(marks)

    def likelihood(terms: Floats) -> Floats:
        scores = [table @ own for table, own in zip(tables, np.split(terms, ends), strict=False)]
        confidence = expit(scores).prod(axis=0)
        return np.asarray(np.where(is_right, confidence, 1 - confidence))

    found = iter(_likeliest(likelihood, ends[-1], examples).tolist())
    return {model: {term: next(found) for term in terms} for model, terms in grounds[0].items()}


def _likeliest(
    likelihood: Callable[[Floats], Floats], count: int, examples: Sequence[Example]
) -> Floats:
    """Rounded, so that the last digits of the search don't change the file."""
    shares = np.array([one.weight for one in examples])
    shares /= shares.sum()

    def loss(weights: Floats) -> float:
        return float(RIDGE * weights @ weights - shares @ np.log(likelihood(weights) + 1e-12))

    best: Floats = minimize(loss, np.zeros(count), method="BFGS").x.round(2) + 0.0
    return best
