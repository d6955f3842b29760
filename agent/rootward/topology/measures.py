"""In what unit a series gives a delay or failures, so that two services' can be compared."""

import re
from functools import lru_cache
from typing import NamedTuple

from rootward.model.series import Series, Signal
from rootward.topology import words
from rootward.topology.kinds import is_quantile, unit_of

FAILURES_A_SECOND = "failures/s"
_SECONDS = {
    word: 10.0**-power
    for power, spellings in (
        (0, "s seconds"),
        (3, "ms millis milliseconds"),
        (6, "us usec micros microseconds"),
        (9, "ns nanos nanoseconds"),
    )
    for word in spellings.split()
}
_STATISTIC = re.compile(r"p?\d+|mean|avg|average|median|max|sum|total|in(bound)?|out(bound)?")


class Measure(NamedTuple):
    unit: str
    """Where none is known, the words of the name: series named alike are taken to share one."""
    scale: float = 1
    adds_up_with: str | None = None
    """Set for counts. Those of one service with the same value are parts of one total."""


def measure_of(series: Series, signal: Signal) -> Measure:
    name = series.metric.partition("{")[0]
    if signal == Signal.ERRORS and series.per_second:
        return Measure(FAILURES_A_SECOND, adds_up_with=f"{name} {series.pod is None}")
    unit, scale = _unit(name, unit_of(series))
    # A quantile moves by whole buckets, and by more than the mean.
    return Measure(f"{unit} quantile" if is_quantile(series) else unit, scale)


@lru_cache(maxsize=4096)
def _unit(name: str, stated: str | None) -> tuple[str, float]:
    parts = words.of_metric(name)
    if scale := next(filter(None, map(_SECONDS.get, [stated or "", *parts[::-1]])), None):
        return "seconds", scale
    return " ".join(part for part in parts if not _STATISTIC.fullmatch(part)), 1
