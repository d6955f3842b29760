"""Whether a series shifted: Kolmogorov-Smirnov tests that allow for correlated rows."""

import numpy as np

from rootward.model.arrays import Floats, Ints, Mask

FALSE_DISCOVERY_RATE = 0.05


def ks_distance(normal: Floats, incident: Floats) -> Floats:
    """The largest gap between two distributions. Each row is sorted, with its NaNs last."""
    normal_count, incident_count = present(normal), present(incident)
    below, up_to = np.empty((2, *incident.shape))
    for i, (reference, values) in enumerate(zip(normal, incident, strict=True)):
        below[i] = reference.searchsorted(values)
        up_to[i] = reference.searchsorted(values, side="right")
    rank = np.arange(incident.shape[1])
    n, m = np.maximum(normal_count, 1)[:, None], np.maximum(incident_count, 1)[:, None]
    gaps = np.maximum(below / n - rank / m, (rank + 1) / m - up_to / n)
    distance: Floats = gaps.max(axis=1, where=~np.isnan(incident), initial=0)
    return distance


def ks_p_value(distance: Floats, normal_rows: Floats, incident_rows: Floats) -> Floats:
    """The two-sided p-value, given the effective number of rows in each period.

    The usual exp(-2nD²) is far too cautious for a few rows that all lie outside the normal range.
    Vajda's bound on the same large deviation takes over there.
    """
    rows = normal_rows * incident_rows / (normal_rows + incident_rows)
    d = np.minimum(distance, normal_rows / (normal_rows + 1))
    rate = np.maximum(2 * d**2, np.log((1 + d) / (1 - d)) - 2 * d / (1 + d))
    p_value: Floats = np.minimum(1, 2 * np.exp(-rows * rate))
    return p_value


def discoveries(p_values: Floats) -> Mask:
    """The tests that pass Benjamini and Hochberg's false-discovery control."""
    ascending = np.sort(p_values)
    limits = FALSE_DISCOVERY_RATE * np.arange(1, len(p_values) + 1) / len(p_values)
    found: Mask = p_values <= ascending[ascending <= limits].max(initial=-1)
    return found


def present(values: Floats) -> Ints:
    """How many values each row has."""
    count: Ints = values.shape[1] - np.count_nonzero(np.isnan(values), axis=1)
    return count
