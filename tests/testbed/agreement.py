"""Our rates and quantiles beside what Prometheus makes of the same scrapes."""

from typing import NamedTuple

import numpy as np

from rootward.baseline.derive import derived
from rootward.model.naming import written
from rootward.model.series import NAME

_SECONDS = "http_request_duration_seconds"
_COUNTERS = ("http_requests_total", f"{_SECONDS}_bucket", "process_cpu_seconds_total")
_LONG_ROWS = 30


class Check(NamedTuple):
    metric: str
    query: str
    rows: int = 1
    """How many of our rows, averaged, stand for one of the query's points."""
    tolerance: float = 1e-4
    """Relative to the larger of the two values."""


# A row holds the increase since the scrape before, which is what `irate` gives.
CHECKS = {
    **{f"irate of {name}": Check(name, f"irate({name}[3s])") for name in _COUNTERS},
    **{
        f"p{percent}": Check(
            f"{_SECONDS}:p{percent}",
            f"histogram_quantile({percent / 100}, irate({_SECONDS}_bucket[3s]))",
        )
        for percent in (50, 90, 99)
    },
    "mean": Check(f"{_SECONDS}:mean", f"irate({_SECONDS}_sum[3s]) / irate({_SECONDS}_count[3s])"),
    # `rate` scales up the increase between the range's first and last scrapes: one row fewer.
    f"rate over {_LONG_ROWS} s": Check(
        f"{_SECONDS}_count", f"rate({_SECONDS}_count[{_LONG_ROWS}s])", _LONG_ROWS - 1, 0.01
    ),
}


def answers(prometheus, start, end):
    """For each check, each series' `(time, value)` points from Prometheus."""
    return {
        title: {
            written(found["metric"] | {NAME: check.metric}): [
                (int(time), float(value)) for time, value in found["values"]
            ]
            for found in prometheus.query_range(check.query, int(start), int(end), 1)
        }
        for title, check in CHECKS.items()
    }


def differences(window, answered):
    """For each check, the relative difference at every point where Prometheus has a number.

    It is infinite where we have none.
    """
    ours, found = {}, {}
    for source in (derived(window), window):
        names = [series.name for series in source.series]
        ours |= zip(names, source.read(np.arange(len(names))), strict=True)
    for title, check in CHECKS.items():
        pairs = []
        for name, points in answered[title].items():
            averaged = np.convolve(ours[name], np.ones(check.rows) / check.rows, "valid")
            by_time = dict(zip(window.times[check.rows - 1 :], averaged, strict=True))
            pairs += [(by_time.get(time, np.nan), value) for time, value in points]
        mine, theirs = np.array([pair for pair in pairs if not np.isnan(pair[1])]).T
        if check.rows > 1:
            # Prometheus extrapolates over a range with gaps, where we say nothing.
            mine, theirs = mine[~np.isnan(mine)], theirs[~np.isnan(mine)]
        relative = abs(mine - theirs) / np.maximum(np.maximum(mine, theirs), 1e-9)
        found[title] = np.nan_to_num(relative, nan=np.inf)
    return found
