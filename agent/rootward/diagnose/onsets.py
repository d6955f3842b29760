"""When each series began to change, which may be well before the outcome did."""

import numpy as np

from rootward.diagnose.split import Split
from rootward.model.arrays import Floats, Ints

LONGEST_LEAD_SECONDS = 1800
FAR = 3.0
"""Spreads from the usual."""
_PART_OF_CHANGE = 0.2
"""A row counts as changed once it has come this far towards the incident's level."""


def longest_lead(split: Split) -> int:
    """In rows of a baseline, of which two thirds must be left to show what is usual."""
    rows = split.baseline
    is_recent = split.window.times[rows] > split.window.times[rows[-1]] - LONGEST_LEAD_SECONDS
    # What has been so since an earlier incident did no harm when that ended.
    is_unbroken = rows[-1] - rows == np.arange(len(rows))[::-1]
    return min(int(np.count_nonzero(is_recent & is_unbroken)) - 1, len(rows) // 3)


def is_changed(deviation: Floats, change: Floats, spread: Floats) -> Floats:
    """1 or 0 for each `[series, row]`, and NaN in a gap. `change` is each series' typical one."""
    needed = np.maximum(FAR * spread, _PART_OF_CHANGE * np.abs(change))
    changed: Floats = np.where(
        np.isnan(deviation), np.nan, deviation * np.sign(change)[:, None] > needed[:, None]
    )
    return changed


def leads(changed: Floats) -> Ints:
    """How many of the last rows are best taken as changed. Two changed rows outweigh one calm."""
    votes = np.nan_to_num(1.5 * changed[:, ::-1] - 1)
    totals = np.pad(votes.cumsum(axis=1), ((0, 0), (1, 0)))
    lead: Ints = totals.argmax(axis=1)
    return lead
