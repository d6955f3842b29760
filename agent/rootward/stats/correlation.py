"""Correlations as dot products, and what correlated rows are worth."""

import numpy as np

from rootward.model.arrays import Floats


def unit_deviations(values: Floats) -> tuple[Floats, Floats]:
    """Rows whose dot products are correlations, with gaps at the mean; and their former lengths."""
    # Measured from one of its own values, a constant series is exactly zero.
    values = values - np.fmax.reduce(values, axis=1)[:, None]
    gaps = np.isnan(values)
    values[gaps] = 0
    values -= (values.sum(axis=1) / np.maximum((~gaps).sum(axis=1), 1))[:, None]
    values[gaps] = 0
    return unit_rows(values), _length(values)


def _length(rows: Floats) -> Floats:
    length: Floats = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    return length


def unit_rows(rows: Floats) -> Floats:
    length = _length(rows)
    unit: Floats = rows * (1 / np.where(length > 1e-100, length, np.inf))[:, None]
    return unit


def autocorrelation(patterns: Floats) -> Floats:
    """At lag 1, and not below 0. Each row is centred and has length 1, or is all zero."""
    correlation: Floats = np.einsum("ij,ij->i", patterns[:, 1:], patterns[:, :-1]).clip(0, 1)
    return correlation


def independent_part(correlation: Floats) -> Floats:
    """What one row is worth when each has this correlation with the next."""
    return (1 - correlation) / (1 + correlation)
