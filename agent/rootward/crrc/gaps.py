"""Fills gaps so that they disturb the relations among series as little as possible.

Interpolation alone won't do: between closely related series, each filled value is an outlier.
"""

import numpy as np

from rootward.model.arrays import Floats, Ints, Mask

ROUNDS = 3
GRADIENT_STEPS = 8
SHRINKAGE = 1e-3


def interpolate(values: Floats, seen: Mask, rows: Ints) -> None:
    """Fills the gaps in `rows`, in place. Each series needs a value in one of them."""
    present = seen.take(rows, axis=1)
    for i in np.flatnonzero(~present.all(axis=1)):
        known, unknown = rows[present[i]], rows[~present[i]]
        values[i, unknown] = np.interp(unknown, known, values[i, known])


def refine(values: Floats, seen: Mask, rows: Ints) -> None:
    """Moves interpolated values, in place, to what the other series in their row predict."""
    missing = ~seen.take(rows, axis=1)
    if not missing.any():
        return
    period = values.take(rows, axis=1)
    period -= period.mean(axis=1, keepdims=True)
    # Keep what the rows on either side predict, so that a smooth series stays smooth.
    padded = np.pad(period, ((0, 0), (1, 1)), mode="reflect")
    around = (padded[:, 2:] + padded[:, :-2]) / 2
    smoothness = _ratio(
        np.sum(period * around, 1, where=~missing), np.sum(around**2, 1, where=~missing)
    )
    rough = period - smoothness[:, None] * around
    spread = rough.std(axis=1, keepdims=True)
    start = filled = _ratio(rough, spread)
    for _ in range(ROUNDS):
        filled = _likeliest(filled, missing)
    values[:, rows] += (filled - start) * spread


def _likeliest(values: Floats, missing: Mask) -> Floats:
    """The missing values' Gaussian conditional mean, by conjugate gradients on every row."""
    covariance = values @ values.T / values.shape[1] + SHRINKAGE * np.eye(len(values))
    precision = np.linalg.inv(covariance)
    residual = direction = -(precision @ values) * missing
    size = np.sum(residual**2, axis=0)
    for _ in range(GRADIENT_STEPS):
        pushed = (precision @ direction) * missing
        step = _ratio(size, np.sum(direction * pushed, axis=0))
        values, residual = values + step * direction, residual - step * pushed
        size, previous = np.sum(residual**2, axis=0), size
        direction = residual + _ratio(size, previous) * direction
    return values


def _ratio(top: Floats, bottom: Floats) -> Floats:
    return top / np.where(bottom > 1e-200, bottom, np.inf)
