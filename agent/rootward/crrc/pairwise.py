"""Cross-regression of each series on one other at a time, which needs only second moments."""

import numpy as np

from rootward.baseline.moments import StoredMoments
from rootward.baseline.window import Window
from rootward.model.arrays import Floats, Ints, Mask, finite_or_gap
from rootward.stats.shift import present

LEAST_CORRELATION = 0.2
STANDARD_ERRORS = 3.0


def explained_pairwise(
    window: Window,
    series: Ints,
    baseline: Ints,
    change: Floats,
    allowed: Mask,
    stored: StoredMoments,
) -> Floats:
    """From 0 to 1: the most of each series' `change` that a series which is `allowed` to predicts.

    `allowed` is by [series, predictor]. The fits are those of the `baseline` rows.
    A caller's change is predicted by its callee's, and
    not the reverse, since a change fades in standard units as it is passed on.
    """
    values = finite_or_gap(window.read(series))
    normal = values[:, baseline]
    counts = np.maximum(present(normal), 1)
    # A gap at the mean adds to no product.
    values = np.where(np.isnan(values), (np.nansum(normal, axis=1) / counts)[:, None], values)
    names = [window.series[at].name for at in series.tolist()]
    moments = stored.over(names, values, window.times, baseline, lagged=False)
    lengths = np.sqrt(np.diag(moments.comoments))
    lengths = np.where(lengths > 1e-9 * np.abs(moments.mean), lengths, np.inf)
    correlation = moments.comoments / lengths / lengths[:, None]
    least = np.maximum(LEAST_CORRELATION, STANDARD_ERRORS / np.sqrt(counts))
    is_linked = (np.abs(correlation) > np.maximum.outer(least, least)) & allowed
    shifts = change / lengths * np.sqrt(counts)
    predicted = correlation * is_linked * shifts
    parts = (predicted / np.where(shifts == 0, np.inf, shifts)[:, None]).clip(0, 1)
    # Two series that predict each other equally well leave open which is first.
    explained: Floats = (parts * (1 - parts.T)).max(axis=1, initial=0)
    return explained
