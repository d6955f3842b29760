"""Short names for the array types used throughout, and the values that they may hold."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Mask = NDArray[np.bool_]

LARGEST_VALUE = 1e100
"""Anything larger is a sentinel or an infinity, and products of such values would overflow."""


def finite_or_gap(values: Floats) -> Floats:
    return np.where(np.abs(values) < LARGEST_VALUE, values, np.nan)
