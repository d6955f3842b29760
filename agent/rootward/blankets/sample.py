"""Tests of conditional independence, by partial correlation on moment matrices."""

from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from rootward.model.arrays import Floats, Ints, Mask, finite_or_gap
from rootward.stats.correlation import autocorrelation, independent_part, unit_deviations

SIGNIFICANCE = 0.01
"""The chance that any of a sample's variables passes for dependent when none is."""
COLLINEAR = 1e-8
"""A variable with less than this part of its variance left is a function of the others."""


class _Moments(NamedTuple):
    """Of a family of variables, over the rows in which none of them has a gap."""

    rows: int
    within: Floats
    lagged: Floats
    """Like `within`, between each row and the next."""
    cross: Floats
    """`[member, other]`."""
    variances: Floats
    """Of the others."""


class Sample:
    """Variables over rows. Evidence is Fisher's z, with correlated rows counting as fewer.

    A row of the moment matrices is computed when a search first asks for it, so that a wide
    table never needs the whole square.
    """

    def __init__(self, values: Floats) -> None:
        """`values` is `[variable, row]`, with NaN for gaps."""
        values = finite_or_gap(values)
        self._gaps: Mask = np.isnan(values)
        self._gap_counts: Ints = self._gaps.sum(axis=1)
        self.patterns, lengths = unit_deviations(values)
        """Centred and of length 1, with gaps at the mean."""
        self.varies: Mask = lengths > 0
        seen = np.maximum(values.shape[1] - self._gap_counts, 1)
        self.spreads: Floats = np.where(self.varies, lengths / np.sqrt(seen), 1)
        self.memory = autocorrelation(self.patterns)
        self.threshold = -NormalDist().inv_cdf(SIGNIFICANCE / (2 * max(len(values), 1)))
        """The evidence above which two variables count as dependent."""
        self._matrix_rows: dict[int, Floats] = {}

    def correlations(self, variable: int) -> Floats:
        correlations: Floats = self._matrix_row(variable)[0]
        return correlations

    def complete_rows(self, family: Sequence[int]) -> Mask:
        return np.asarray(~self._gaps[list(family)].any(axis=0))

    def evidence(self, target: int, given: Sequence[int], others: Ints) -> Floats:
        """That each of `others` tells something about the target that `given` does not."""
        moments = self._moments([target, *given], others)
        inverse = _inverse(moments.within[1:, 1:])
        residual = np.concatenate([[1], -inverse @ moments.within[1:, 0]])
        unexplained = residual @ moments.within @ residual
        if unexplained < COLLINEAR:
            return np.zeros(len(others))
        known = moments.cross[1:]
        own = moments.variances - np.einsum("ij,ij->j", known, inverse @ known)
        squares = (residual @ moments.cross) ** 2 / np.where(own > COLLINEAR, own, np.inf)
        memory = residual @ moments.lagged @ residual / unexplained * self.memory[others]
        return _fisher(squares / unexplained, moments.rows, len(given), memory)

    def evidence_within(self, target: int, members: Sequence[int]) -> Floats:
        """That each member tells something about the target that the other members do not."""
        moments = self._moments([target, *members], np.empty(0, np.intp))
        inverse = _inverse(moments.within[1:, 1:])
        weights = inverse @ moments.within[1:, 0]
        residual = np.concatenate([[1], -weights])
        unexplained = max(residual @ moments.within @ residual, COLLINEAR)
        gains = weights**2 / inverse.diagonal()
        # What is left of the target once each member in turn is taken out of its regression.
        without = np.tile(residual, (len(members), 1))
        without[:, 1:] += inverse * (weights / inverse.diagonal())[:, None]
        lagged = np.einsum("ij,ij->i", without @ moments.lagged, without)
        memory = lagged / (unexplained + gains) * self.memory[list(members)]
        return _fisher(gains / (unexplained + gains), moments.rows, len(members) - 1, memory)

    def correlation_matrix(self, family: Sequence[int]) -> tuple[Floats, float]:
        """Fit to be factorised; and the number of independent rows that it is worth."""
        moments = self._moments(family, np.empty(0, np.intp))
        lengths = np.sqrt(moments.within.diagonal() + COLLINEAR)
        matrix = moments.within / np.outer(lengths, lengths) + COLLINEAR * np.eye(len(family))
        memory = np.asarray(np.mean(self.memory[list(family)] ** 2))
        return matrix, float(moments.rows * independent_part(memory))

    def determined_by(self, members: Sequence[int]) -> Mask:
        """The variables that are linear functions of the members, which include themselves."""
        if not members:
            return ~self.varies
        moments = self._moments(members, np.arange(len(self.varies)))
        known = np.einsum("ij,ij->j", moments.cross, _inverse(moments.within) @ moments.cross)
        determined: Mask = moments.variances - known < COLLINEAR
        return determined

    def weights(self, target: int, given: Sequence[int]) -> Floats:
        """Of the regression of the target on the given variables, each in units of its spread."""
        family = [target, *given]
        within = self._moments(family, np.empty(0, np.intp)).within
        # A pattern with gaps reaches its length in fewer rows.
        lengths = np.sqrt(1 - self._gap_counts[family] / self._gaps.shape[1])
        weights: Floats = _inverse(within[1:, 1:]) @ within[1:, 0] * lengths[0] / lengths[1:]
        return weights

    def residual(self, target: int, given: Sequence[int]) -> Floats:
        """What the given variables leave unexplained of the target's pattern, row by row."""
        predicted = self.weights(target, given) @ self.patterns[list(given)]
        residual: Floats = (self.patterns[target] - predicted) * self.complete_rows(
            [target, *given]
        )
        return residual

    def _matrix_row(self, variable: int) -> Floats:
        if variable not in self._matrix_rows:
            own = self.patterns[variable]
            self._matrix_rows[variable] = np.stack(
                [self.patterns @ own, self.patterns @ _between_neighbours(own)]
            )
        return self._matrix_rows[variable]

    def _moments(self, family: Sequence[int], others: Ints) -> _Moments:
        members = np.array(family, np.intp)
        if self._gap_counts[members].any():
            return self._moments_of_complete_rows(members, others)
        rows = np.array([self._matrix_row(member) for member in family])
        within = rows.take(members, axis=2)
        cross, variances = rows[:, 0].take(others, axis=1), self.varies[others].astype(float)
        return _Moments(self.patterns.shape[1], within[:, 0], within[:, 1], cross, variances)

    def _moments_of_complete_rows(self, members: Ints, others: Ints) -> _Moments:
        """A filled gap in a variable that is held fixed would let a dependence through.

        One in a variable under test only costs a little power, so those stay at the mean.
        """
        rows = np.flatnonzero(self.complete_rows(members.tolist()))
        own, tested = (self.patterns[some].take(rows, axis=1) for some in (members, others))
        count = max(len(rows), 1)
        own -= own.sum(axis=1, keepdims=True) / count
        variances = np.einsum("ij,ij->i", tested, tested) - tested.sum(axis=1) ** 2 / count
        lagged = own[:, 1:] @ own[:, :-1].T
        return _Moments(len(rows), own @ own.T, lagged, own @ tested.T, variances)


def _between_neighbours(pattern: Floats) -> Floats:
    padded = np.pad(pattern, 1)
    return (padded[2:] + padded[:-2]) / 2


def _inverse(matrix: Floats) -> Floats:
    # Rows lost to gaps can leave a member constant.
    return np.asarray(np.linalg.inv(matrix + 1e-13 * np.eye(len(matrix))), np.float64)


def _fisher(squared_correlation: Floats, count: int, held_fixed: int, memory: Floats) -> Floats:
    """`memory` is the product of the two autocorrelations, as in Bartlett's formula."""
    rows = count * independent_part(np.minimum(np.maximum(memory, 0), 1)) - held_fixed - 3
    correlation = np.sqrt(np.minimum(squared_correlation, 1 - COLLINEAR))
    # Rounded, so that a column's unit can't decide between equals.
    evidence: Floats = (np.arctanh(correlation) * np.sqrt(np.maximum(rows, 0))).round(6)
    return evidence
