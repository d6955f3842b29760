"""Quantiles and shares from the cumulative buckets of a histogram, as Prometheus takes them."""

import numpy as np

from rootward.model.arrays import Floats
from rootward.model.series import NAME, Labels


def bucket_bound(labels: Labels) -> float | None:
    """The upper bound, if the labels are those of a bucket."""
    if not labels.get(NAME, "").endswith("_bucket"):
        return None
    try:
        bound = float(labels.get("le", ""))
    except ValueError:
        return None
    return None if np.isnan(bound) else bound


def family_of(labels: Labels) -> frozenset[tuple[str, str]]:
    """What the buckets, the sum and the count of one histogram have in common."""
    shared = {**labels, NAME: labels[NAME].rpartition("_")[0], "le": ""}
    return frozenset(shared.items())


def rising(bounds: Floats, totals: Floats) -> Floats:
    """`[bucket, row]` totals that never fall, with a missing bucket read off its neighbours.

    Buckets travel apart and can be added later, so a row may lack some.
    """
    missing = np.isnan(totals)
    totals = np.maximum.accumulate(np.nan_to_num(totals), axis=0)
    finite = np.isfinite(bounds)
    for row in np.flatnonzero(missing.any(axis=0) & ~missing[-1]):
        if (known := finite & ~missing[:, row]).any():
            totals[finite, row] = np.interp(bounds[finite], bounds[known], totals[known, row], 0)
        else:
            missing[-1, row] = True
    return np.where(missing[-1], np.nan, totals)


def quantile(q: float, bounds: Floats, totals: Floats) -> Floats:
    """`totals` is `[bucket, row]`, by ascending `bounds`. NaN where nothing was observed.

    >>> quantile(0.75, np.array([0.1, 0.5, np.inf]), np.array([[50.0], [90], [100]]))
    array([0.35])
    """
    if len(bounds) < 2 or bounds[-1] != np.inf:
        return np.full(totals.shape[1], np.nan)
    rows = np.arange(totals.shape[1])
    totals = rising(bounds, totals)
    rank = q * totals[-1]
    bucket = np.argmax(totals >= rank, axis=0)
    below = np.where(bucket > 0, totals[bucket - 1, rows], 0)
    inside = totals[bucket, rows] - below
    # The first bucket starts at zero, and the open-ended one answers with the last finite bound.
    upper = np.append(bounds[:-1], bounds[-2])[bucket]
    lower = np.append(min(0, bounds[0]), bounds[:-1])[bucket]
    result = lower + (upper - lower) * (rank - below) / np.where(inside > 0, inside, np.nan)
    return np.where(totals[-1] > 0, result, np.nan)


def count_under(limits: Floats, bounds: Floats, totals: Floats) -> Floats:
    """The observations up to each limit in one row, interpolated between the buckets' bounds."""
    finite = np.isfinite(bounds)
    edges, counts = bounds[finite], totals[finite]
    if not len(edges):
        return limits * np.nan
    if edges[0] > 0:
        edges, counts = np.append(0, edges), np.append(0, counts)
    return np.interp(limits, edges, counts)
