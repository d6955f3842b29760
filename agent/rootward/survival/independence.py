"""A likelihood-ratio test of conditional independence for numbers and categories alike.

This is the degenerate Gaussian test: a category becomes one
column for each level but the first, and all columns are treated as jointly normal. After one pass
over the rows, a test costs the same however many units there are.
"""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy.special import chdtrc

from rootward.model.arrays import Floats
from rootward.survival.cohort import NOTHING_LEFT, CodedCohort


def whitener(covariance: Floats) -> Floats:
    """Maps columns to uncorrelated ones of unit variance, as many as their rank."""
    variances, directions = np.linalg.eigh(covariance)
    kept = variances > NOTHING_LEFT
    return np.asarray(directions[:, kept] / np.sqrt(variances[kept]))


class MixedTest:
    def __init__(self, cohort: CodedCohort, names: Sequence[str]) -> None:
        design = cohort.design(names)
        self._units, self._correlation = len(design), design.T @ design / len(design)
        self._columns = {n: range(s.start, s.stop) for n, s in cohort.spans(names).items()}

    def p_value(self, one: str, other: str, given: Iterable[str] = ()) -> float:
        """Zero where nothing can be tested, since that is no evidence of independence."""
        first, second = self._columns[one], self._columns[other]
        columns = [*first, *second, *(at for name in given for at in self._columns[name])]
        split, size = len(first), len(first) + len(second)
        joint = self._correlation[columns][:, columns]
        explained = joint[:size, size:] @ whitener(joint[size:, size:])
        left = joint[:size, :size] - explained @ explained.T
        cross = whitener(left[:split, :split]).T @ left[:split, split:]
        cross = cross @ whitener(left[split:, split:])
        # Bartlett's correction of Wilks' statistic for small samples.
        rows = self._units - 1 - explained.shape[1] - (sum(cross.shape) + 1) / 2
        if not cross.size or rows <= 0:
            return 0.0
        shared = np.linalg.svd(cross, compute_uv=False) ** 2
        return float(chdtrc(cross.size, -rows * np.log(np.maximum(1 - shared, 1e-300)).sum()))
