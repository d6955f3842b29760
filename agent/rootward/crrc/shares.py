"""Follows changes along the graph: to the outcome, and from parents to their symptoms."""

import numpy as np

from rootward.crrc.graph import Dag
from rootward.crrc.mechanisms import Mechanisms
from rootward.crrc.periods import OUTCOME, Periods
from rootward.model.arrays import Floats, Mask

LEAST_OUTCOME_CHANGE = 0.25
"""Of its mean square. Parts of a smaller change are mostly noise."""


def outcome_shares(periods: Periods, mechanisms: Mechanisms, changed: Mask) -> Floats:
    """Splits the change in the outcome's mean square, about its normal mean, among `changed`.

    The outcome is the sum of every residual times its total effect. For a step, a share comes to
    the residual's step times that effect, over the outcome's step. Opposed changes give shares
    below 0 and above 1. All are NaN if the outcome barely changed.
    """
    shares = np.full(len(changed), np.nan)
    before, after = periods.baseline[OUTCOME], periods.incident[OUTCOME]
    change = np.mean(after**2) - np.mean(before**2)
    if abs(change) < LEAST_OUTCOME_CHANGE:
        return shares
    identity = np.eye(len(changed))
    effects = np.linalg.solve((identity - mechanisms.weights).T, identity[OUTCOME])[changed]

    def parts(values: Floats, residuals: Floats) -> Floats:
        terms = effects[:, None] * residuals[changed]
        products: Floats = terms @ (2 * values - terms.sum(axis=0))
        return products / len(values)

    shares[changed] = (
        parts(after, mechanisms.incident) - parts(before, mechanisms.baseline)
    ) / change
    return shares


def explained_by(periods: Periods, weights: Floats) -> Floats:
    """How much of each series' change in mean and spread goes once its parents are subtracted."""

    def movement(before: Floats, after: Floats) -> Floats:
        shift: Floats = np.abs(after.mean(axis=1) - before.mean(axis=1))
        widening: Floats = np.abs(after.std(axis=1) - before.std(axis=1))
        return shift + widening

    contrasts = np.eye(len(weights)) - weights
    own = movement(contrasts @ periods.baseline, contrasts @ periods.incident)
    return np.clip(1 - (own + 1e-12) / (movement(periods.baseline, periods.incident) + 1e-12), 0, 1)


def strongest_paths(graph: Dag, weights: Floats) -> dict[int, tuple[int, ...]]:
    """For each ancestor, the path to the outcome with the largest product of weights."""
    best: dict[int, tuple[float, tuple[int, ...]]] = {OUTCOME: (1.0, (OUTCOME,))}
    # A child has more ancestors than any of its parents, so it is settled before them.
    for child in sorted(graph.upstream([OUTCOME]), key=lambda i: -len(graph.upstream([i]))):
        strength, path = best[child]
        for parent in graph.parents[child]:
            through = (strength * abs(weights[child, parent]), (parent, *path))
            best[parent] = max(through, best.get(parent, through))
    return {node: path for node, (_, path) in best.items() if node != OUTCOME}
