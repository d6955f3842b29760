"""A closer look for a way from each changed series to the outcome.

Parent selection tests every pair of series, so it must demand much of each. Here only a few pairs
are in question, and the test is sharper too: it weighs each row by the slope of the noise's log
density, which is steep where the noise has a floor or a ceiling, as waiting times do.
"""

import math
from functools import cache, partial

import numpy as np

from rootward.crrc.change import surprise
from rootward.crrc.graph import Dag, Parents
from rootward.crrc.mechanisms import Regression
from rootward.crrc.periods import OUTCOME, RIDGE, Periods
from rootward.crrc.whitening import Innovations
from rootward.model.arrays import Floats, Ints, Mask

FALSE_LINK_RATE = 0.01
"""The chance that a changed series with no path to the outcome is given one."""
KNOTS = np.array([0, 0.01, 0.04, 0.5, 0.96, 0.99, 1])
"""Quantiles of the noise, close together at the ends, where a floor or a ceiling would be."""
NEWTON_STEPS = 2


def add_weak_links(periods: Periods, graph: Dag, changed: Mask) -> bool:
    """Adds the edges that it finds to `graph`, best first, and says whether there were any."""
    deviates = cache(partial(_link_deviates, periods))
    # Had a series that stepped any link worth finding, the step would have shown in the child.
    level = np.abs(periods.incident.mean(axis=1)) < 1
    added = 0
    while added < len(graph):
        linked = graph.upstream([OUTCOME])
        sources = np.flatnonzero(changed & level & ~graph.mask(linked)).tolist()
        if not sources:
            break
        rivals = _rival_counts(graph, sources) * len(linked)
        offers = []
        for child in linked:
            parents = graph.parents[child]
            allowed = level & ~graph.mask([*parents, *graph.downstream([child])])
            # Only the best of all series may link, or one would pass for a relative's edge.
            row = deviates(child, parents) * allowed
            parent = int(row.argmax())
            offers.append((surprise(row[parent]) - math.log(rivals[parent]), child, parent))
        evidence, child, parent = max(offers)
        if evidence < -math.log(FALSE_LINK_RATE):
            break
        graph.set_parents(child, tuple(sorted([*graph.parents[child], parent])))
        added += 1
    return added > 0


def _rival_counts(graph: Dag, sources: list[int]) -> Ints:
    """How many series each is tested among: those below the same source, or else all."""
    counts = np.full(len(graph), len(graph))
    for source in sources:
        below = list(graph.downstream([source]))
        counts[below] = np.minimum(counts[below], len(below))
    return counts


def _link_deviates(periods: Periods, child: int, parents: Parents) -> Floats:
    """For each series, the score test of it as one more parent of `child`."""
    score, variance = np.zeros((2, len(periods.series)))
    for period in periods.innovations:
        slopes = _efficient_slopes(period, child, parents)
        known = period.covariance.take(parents, axis=0)
        weights = np.linalg.solve(known.take(parents, axis=1), known)
        products = period.values @ slopes
        score += products - products.take(parents) @ weights
        variance += (slopes @ slopes) * (period.covariance.diagonal() - np.sum(weights * known, 0))
    deviates: Floats = np.abs(score) / np.sqrt(np.maximum(variance, RIDGE))
    return deviates


def _efficient_slopes(period: Innovations, child: int, parents: Parents) -> Floats:
    """Least squares blurs the noise's edges with its error, so Newton steps refine it first."""
    fit = Regression.fit(period.covariance, period.count, child, parents)
    inputs = period.values.take(parents, axis=0)
    residual = period.values[child] - fit.weights @ inputs
    slopes = _density_slopes(residual)
    for _ in range(NEWTON_STEPS if parents else 0):
        information = (slopes @ slopes / len(slopes) + RIDGE) * fit.variance
        residual = residual - (fit.uncertainty @ (inputs @ slopes) / information) @ inputs
        slopes = _density_slopes(residual)
    return slopes


def _density_slopes(residual: Floats) -> Floats:
    """Minus the slope of the log density at each row, fitted as a broken line (Cox, 1985)."""
    knots = np.sort(residual)[(KNOTS * (len(residual) - 1)).astype(int)]
    widths = np.maximum(np.diff(knots), 1e-3 * residual.std() + RIDGE)
    ramps = np.clip((residual - knots[:-1, None]) / widths[:, None], 0, 1)
    ramps -= ramps.mean(axis=1, keepdims=True)
    gram = ramps @ ramps.T / len(residual) + RIDGE * np.eye(len(ramps))
    slopes: Floats = np.linalg.solve(gram, np.diff(KNOTS) / widths) @ ramps
    return slopes
