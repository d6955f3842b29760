"""Removes what the previous row predicts: cycles and drift would otherwise link every series."""

from dataclasses import dataclass

import numpy as np

from rootward.model.arrays import Floats, Ints


@dataclass(frozen=True)
class Innovations:
    """What is new in each row of one period."""

    values: Floats
    """`[series, row]`, centred."""
    covariance: Floats
    count: int
    """The rows, less those that whitening used up."""


def informative_lags(covariance: Floats, count: int) -> Ints:
    """The series that remember their previous row, from the covariance of `with_lags`."""
    size = len(covariance) // 2
    memory = covariance.diagonal(size)
    return np.flatnonzero(count * memory**2 > 2 * np.log(count))


def whiten(values: Floats, rows: Ints, covariance: Floats, lags: Ints) -> Innovations:
    """Regresses every series on the same lags, which keeps the linear relations among them."""
    size = len(values)
    past = size + lags
    cross = covariance[past, :size]
    weights = np.linalg.solve(covariance[np.ix_(past, past)], cross).T
    new = values.take(rows, axis=1)
    if len(lags):
        new -= weights @ values[lags].take(rows - 1, axis=1)
    new -= new.mean(axis=1, keepdims=True)
    return Innovations(new, covariance[:size, :size] - weights @ cross, len(rows) - len(lags))
