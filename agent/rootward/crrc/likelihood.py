"""Scores one series' choice of parents on both periods."""

import math

import numpy as np

from rootward.crrc.graph import Parents
from rootward.crrc.parents import ParentSelector, among
from rootward.crrc.periods import Periods
from rootward.model.arrays import Floats

MOST_CHANGE_PENALTY = 20.0
"""What a changed mechanism costs. An edge the wrong way round makes two series look changed."""
ROWS_PER_EFFECTIVE_ROW = 8
"""A cautious allowance for correlated rows, which only has to tell large shifts from none."""
CELLS_PER_SPREAD = 4
SPREADS_COVERED = 6
HISTOGRAM_NOISE = 6.0
"""The log-likelihood that a histogram of Gaussian noise can gain by chance."""


class Likelihood:
    def __init__(self, periods: Periods, selector: ParentSelector) -> None:
        self._periods = periods
        self._selector = selector
        self._shift = periods.incident.mean(axis=1)
        self._pooled = selector.pooled().covariances[0]

    def score(self, child: int, parents: Parents) -> float:
        """The log-likelihood with noise of any shape, less penalties for edges and for a change."""
        family, counts = (child, *parents), self._selector.counts
        precisions = np.linalg.inv(among(self._selector.covariances, family))
        gaussian = float(counts @ np.log(precisions[:, 0, 0])) / 2
        shape = 0.0
        for period, row in zip(self._periods.innovations, precisions[:, 0], strict=True):
            residual = (row / math.sqrt(row[0])) @ period.values.take(family, axis=0)
            shape += max(period.count * _negentropy(residual) - HISTOGRAM_NOISE, 0)
        pooled = counts.sum() * math.log(np.linalg.inv(among(self._pooled, family))[0, 0]) / 2
        # Halved, because heavy tails inflate a Gaussian likelihood ratio.
        change = (gaussian - pooled) / 2 + self._mean_change(family, precisions[0])
        penalty = self._selector.penalty * len(parents) + min(change, MOST_CHANGE_PENALTY)
        return gaussian + shape - penalty

    def _mean_change(self, family: Parents, precision: Floats) -> float:
        contrast, shift = precision[0] / precision[0, 0], self._shift.take(family)
        squared = (contrast @ shift) ** 2
        variance = contrast @ among(self._periods.level_covariance, family) @ contrast
        rows = max(self._periods.incident.shape[1] / ROWS_PER_EFFECTIVE_ROW, 1)
        leverage = max(shift @ precision @ shift / precision[0, 0] - squared, 0)
        return float(squared / (variance / rows + leverage / self._selector.counts[0]) / 2)


def _negentropy(residual: Floats) -> float:
    """How much better a histogram fits each row of a standardised residual than a Gaussian does."""
    clipped = residual.clip(-SPREADS_COVERED, SPREADS_COVERED)
    cells = np.bincount(((clipped + SPREADS_COVERED) * CELLS_PER_SPREAD + 0.5).astype(np.intp))
    cells, rows = cells[cells > 0], len(residual)
    # With Miller's correction for few rows to a cell, and Sheppard's for the cells' width.
    entropy = math.log(rows / CELLS_PER_SPREAD) - (cells @ np.log(cells) - len(cells) / 2) / rows
    return float(math.log(2 * math.pi * math.e) / 2 + 1 / (24 * CELLS_PER_SPREAD**2) - entropy)
