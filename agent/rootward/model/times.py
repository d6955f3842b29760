"""Timestamps as producers write them."""

import math
from datetime import datetime
from functools import lru_cache

import numpy as np

from rootward.model.arrays import Floats

# From 1973 to 5138 the unit of a Unix time follows from its size.
_UNITS = ((1e11, 1), (1e14, 1e3), (1e17, 1e6), (math.inf, 1e9))


def unix_seconds(number: float) -> float:
    """A Unix time in seconds, milliseconds, microseconds or nanoseconds, as seconds."""
    return next((number / unit for limit, unit in _UNITS if abs(number) < limit), math.nan)


def unix_times(numbers: Floats) -> Floats:
    """`unix_seconds` of each."""
    sizes = abs(numbers)
    limits, units = zip(*_UNITS, strict=True)
    seconds: Floats = numbers / np.select([sizes < limit for limit in limits], units, np.nan)
    return seconds


@lru_cache(maxsize=4096)
def stated_time(stamp: str | float) -> float:
    """An RFC 3339 or Unix time in seconds; NaN for anything else, a time with no zone included."""
    try:
        if not isinstance(stamp, str):
            return unix_seconds(float(stamp))
        moment = datetime.fromisoformat(stamp.upper())
    except (ValueError, OverflowError):
        return math.nan
    return moment.timestamp() if moment.tzinfo else math.nan
