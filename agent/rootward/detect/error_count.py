"""Error counters, which often exist only from the first error until the next restart."""

import math
import re

import numpy as np

from rootward.baseline.rows import Row
from rootward.detect.series_set import SeriesSet
from rootward.model.selector import Selector
from rootward.model.series import Labels

_STATUS_LABEL = re.compile(r"(^|_)(code|status|outcome|result|class|error)$")
_LONGEST_DOUBT_SECONDS = 3600


class Siblings(SeriesSet):
    """What a selector would match if it asked for no particular status."""

    @staticmethod
    def differ(selector: Selector) -> bool:
        return any(map(_STATUS_LABEL.search, selector.labels))

    def wants(self, labels: Labels) -> bool:
        return self.selector.matches(labels, ignoring=_STATUS_LABEL.search)


class ErrorCount:
    def __init__(self, errors: SeriesSet, requests: SeriesSet, step: float) -> None:
        self._errors, self._requests, self._step = errors, requests, step
        self._rising_at = -math.inf

    def rate(self, row: Row) -> float:
        """Absent errors are zero while the requests are still reported."""
        rate = self._errors.joint(row.values)
        if not math.isnan(rate):
            self._rising_at = row.time if rate > 0 else -math.inf
            return rate
        unknown = math.isnan(self._requests.joint(row.values)) or self._went_missing(row)
        return math.nan if unknown else 0

    def _went_missing(self, row: Row) -> bool:
        """A counter that vanishes while it rises, with no restart, is lost data, not good news."""
        if row.time - self._rising_at >= _LONGEST_DOUBT_SECONDS or not self._errors.is_cumulative:
            return False
        others = np.setdiff1d(self._requests.positions, self._errors.positions)
        return not (row.began[others] >= self._rising_at - 4 * self._step).any()
