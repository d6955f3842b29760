"""Cross-regression: does a series' normal regression on its parents still hold in the incident?

Three tests, for the residual's mean, its spread and the weights. Each gives a standard normal
deviate, and allows for correlated rows, heavy tails and the error of the fitted weights.
"""

import math

import numpy as np

from rootward.crrc.graph import Parents
from rootward.crrc.mechanisms import Mechanisms, Regression
from rootward.crrc.periods import Periods
from rootward.crrc.whitening import Innovations
from rootward.model.arrays import Floats, Mask

FALSE_ALARM_RATE = 0.01
"""The chance that any unchanged series is called changed."""
LEAST_STRETCHES = 20
LEAST_FREEDOM = 10
TESTS = 3
TINY = 1e-12


def change_evidence(periods: Periods, mechanisms: Mechanisms) -> Floats:
    """For each series, minus the log of the p-value of an unchanged mechanism."""
    deviates = [_strongest_test(periods, mechanisms, i) for i in range(len(periods.series))]
    return np.maximum([surprise(deviate) - math.log(TESTS) for deviate in deviates], 0)


def significant(evidence: Floats) -> Mask:
    return evidence > math.log(len(evidence) / FALSE_ALARM_RATE)


def surprise(deviate: float) -> float:
    """Minus the log of a normal deviate's two-sided p-value, without underflow."""
    if deviate > 30:
        return deviate**2 / 2 + math.log(deviate * math.sqrt(math.pi / 2))
    return -math.log(math.erfc(max(deviate, 0) / math.sqrt(2)))


def _strongest_test(periods: Periods, mechanisms: Mechanisms, child: int) -> float:
    parents, fit = mechanisms.parents[child], mechanisms.regressions[child]
    before = mechanisms.baseline[child][mechanisms.observed(child, periods.baseline_seen)]
    rows = mechanisms.observed(child, periods.incident_seen)
    after = mechanisms.incident[child][rows] - before.mean()
    before = before - before.mean()
    inputs = periods.incident.take(parents, axis=0).compress(rows, axis=1)
    input_shift = inputs.mean(axis=1)
    mean = _mean_test(before, after, float(input_shift @ fit.uncertainty @ input_shift))
    if len(periods.innovations) > 1:
        return max(mean, *_refit_tests(periods, child, mechanisms))
    inputs = inputs - input_shift[:, None]
    misfit = float(np.sum(inputs * (fit.uncertainty @ inputs))) / len(after)
    return max(mean, _wider_test(before, after, misfit))


def _mean_test(before: Floats, after: Floats, misfit: float) -> float:
    """Judges the incident's mean by how far the means of normal stretches stray."""
    length = max(1, min(len(after), len(before) // LEAST_STRETCHES))
    sums = np.concatenate([[0], before.cumsum()])
    means = (sums[length:] - sums[:-length]) / length
    memory = _memory(means, length)
    stretches = np.array([len(after), len(before)]) / length * (1 - memory) / (1 + memory)
    variance = float(means @ means / len(means) * np.sum(1 / np.maximum(stretches, 1)))
    # Student's t, with fewer degrees of freedom for few stretches or a heavy tail.
    excess = max(_kurtosis(means) - 3, 0) / max(stretches[0], 1)
    freedom = min(max(1.5 * stretches[1], LEAST_FREEDOM), 4 + 6 / (excess + TINY))
    squared = after.mean() ** 2 / (variance + misfit + TINY)
    return math.sqrt((freedom - 0.5) * math.log1p(squared / freedom))


def _wider_test(before: Floats, after: Floats, misfit: float) -> float:
    """With few rows, changed weights and added noise both show as a wider residual."""
    memory = _memory(before, 1)
    rows = 1 + (len(after) - 1) * (1 - memory**2) / (1 + memory**2)
    # The weights' error is shared by all rows and doesn't average out, so allow for its tail.
    ratio = (after.var() + TINY) / (before.var() + 9 * misfit + TINY)
    return math.log(ratio) / math.sqrt(max(_kurtosis(before) - 1, 1) * (1 / rows + 1 / len(before)))


def _refit_tests(periods: Periods, child: int, mechanisms: Mechanisms) -> tuple[float, float]:
    """With many rows, fits the incident too, and compares the spreads and the weights."""
    parents, fit = mechanisms.parents[child], mechanisms.regressions[child]
    normal, later = periods.innovations
    refit = Regression.fit(later.covariance, later.count, child, parents)
    before, after = (
        _log_size(period, child, parents, regression)
        for period, regression in ((normal, fit), (later, refit))
    )
    spread = abs(after[0] - before[0]) / math.sqrt(before[1] + after[1])
    if not parents:
        return spread, 0
    # Wilson and Hilferty's approximation to the chi-squared distribution.
    variance = 2 / (9 * len(parents))
    root = (fit.distance(refit) / len(parents)) ** (1 / 3)
    return spread, (root - 1 + variance) / math.sqrt(variance)


def _log_size(
    period: Innovations, child: int, parents: Parents, fit: Regression
) -> tuple[float, float]:
    """The log of the mean absolute residual, and its variance. Heavy tails sway it little."""
    sizes = np.abs(period.values[child] - fit.weights @ period.values.take(parents, axis=0))
    # Whitening and the parents use up rows, which shrinks each period's residual differently.
    rows = period.count - len(parents)
    size = float(sizes.mean()) + TINY**0.5
    return math.log(size * math.sqrt(len(sizes) / rows)), max(sizes.var() / size**2, 0.3) / rows


def _memory(centred: Floats, lag: int) -> float:
    correlation = centred[lag:] @ centred[:-lag] / (centred @ centred + TINY)
    return min(max(float(correlation), 0), 0.99)


def _kurtosis(centred: Floats) -> float:
    squares = centred * centred
    return float(len(squares) * (squares @ squares) / (squares.sum() ** 2 + TINY**2))
