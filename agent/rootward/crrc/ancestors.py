"""The other ways to find ancestors that the paper allows."""

import warnings

import numpy as np

from rootward.crrc.order import pairwise_order
from rootward.crrc.parents import ParentSelector
from rootward.crrc.periods import RIDGE, Periods
from rootward.model.arrays import Floats, Ints, Mask
from rootward.model.methods import AncestorStep

CRITICAL_DEVIATE = 1.96
"""The paper tests at the 5% level throughout."""


def causal_order(step: AncestorStep, periods: Periods, selector: ParentSelector) -> Ints:
    """The series, with causes before their effects."""
    values = periods.innovations[0].values
    match step:
        case "pairwise":
            return pairwise_order(periods, selector)
        case "regression":
            return _order_by_evidence(ancestor_deviates(values))
        case "lingam":
            return _lingam_order(values)


def ancestor_deviates(values: Floats) -> Floats:
    """`[series, ancestor]`: the t statistics from regressing each series' cube on all series.

    Only ancestors have a coefficient (Schultheiss and Bühlmann, Biometrika 110(4), 2023).
    """
    weights, variances, inverse = regress(values, values**3)
    deviates: Floats = np.abs(weights) / np.sqrt(np.outer(variances, inverse.diagonal()))
    np.fill_diagonal(deviates, 0)
    return deviates


def regress(inputs: Floats, targets: Floats) -> tuple[Floats, Floats, Floats]:
    """Least squares: `[target, input]` weights, residual variances and the inverse Gram matrix."""
    inputs = inputs - inputs.mean(axis=1, keepdims=True)
    targets = targets - targets.mean(axis=1, keepdims=True)
    size, count = inputs.shape
    gram = inputs @ inputs.T
    inverse = np.linalg.inv(gram + RIDGE * np.diag(count + gram.diagonal()))
    weights = targets @ inputs.T @ inverse
    variances = np.sum((targets - weights @ inputs) ** 2, axis=1) / max(count - size, 1)
    return weights, np.maximum(variances, RIDGE), inverse


def _order_by_evidence(deviates: Floats) -> Ints:
    """Repeatedly takes the series with the least evidence of an ancestor among those left."""
    against = np.maximum(deviates - deviates.T, 0) ** 2 * (deviates > CRITICAL_DEVIATE)
    left: Mask = np.ones(len(deviates), bool)
    order = []
    for _ in range(len(deviates)):
        order.append(int(np.where(left, against @ left, np.inf).argmin()))
        left[order[-1]] = False
    return np.array(order)


def _lingam_order(values: Floats) -> Ints:
    from causallearn.search.FCMBased.lingam import ICALiNGAM

    # ICA can't whiten exact copies, which a trace of noise sets apart.
    jitter = 1e-6 * np.random.default_rng(0).standard_normal(values.shape)
    # ICA can't converge among Gaussian series, and the order that it has by then will do.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return np.array(ICALiNGAM(random_state=0).fit((values + jitter).T).causal_order_)
