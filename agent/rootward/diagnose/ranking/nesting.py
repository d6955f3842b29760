"""Guesses who calls whom from normal times, when no call graph is given.

A caller's latency contains its callee's, and the front's contains both. So along a chain of calls
the jitter of neighbours is alike, and the likeness to the front's fades with every hop.
"""

from collections.abc import Mapping
from itertools import permutations

import numpy as np

from rootward.baseline.window import in_chunks
from rootward.diagnose.departure import Departures
from rootward.diagnose.split import Split
from rootward.model.arrays import Floats, Ints
from rootward.stats.correlation import unit_deviations
from rootward.topology.kinds import is_quantile

SPAN = 4
"""Rows. Services are scraped at different moments, which blurs a shorter change."""
STANDARD_ERRORS = 4.0


def nested_calls(split: Split, latencies: Mapping[str, Ints], front: str) -> list[tuple[str, str]]:
    """(caller, callee) pairs where the baseline leaves no doubt, given each service's latencies."""
    if not len(latencies[front]):
        return []
    outer = _jitter(split, latencies[front])
    jitter = {
        service: _jitter(split, series)
        for service, series in latencies.items()
        if service != front and len(series)
    }
    margin = STANDARD_ERRORS / np.sqrt(len(outer))
    return [
        (caller, callee)
        for (caller, near), (callee, far) in permutations(jitter.items(), 2)
        if near @ outer > far @ outer + margin and near @ far > max(far @ outer, margin)
    ]


def encloses(split: Split, seen: Departures, own: Ints, fronts: Ints) -> bool:
    """Whether the latencies `own` are a caller's: normally above the front's, yet they grew less.

    A callee can be slower than the front too, if few requests reach it. But then it must grow by a
    larger factor, as the front's mean holds only a part of it. That is not true of quantiles.
    Only labelled series of one name are compared, as nothing else is sure to have the same unit.
    """
    series = split.window.series

    def growth(i: int) -> float:
        return float(seen.after[i] / seen.before[i])

    def worst_by_metric(latencies: Ints) -> dict[str, int]:
        known = latencies[(seen.before[latencies] > 0) & (seen.after[latencies] > 0)].tolist()
        means = (i for i in known if not is_quantile(series[i]))
        return {series[i].metric: i for i in sorted(means, key=growth)}

    mine, front = worst_by_metric(own), worst_by_metric(fronts)
    lead = max(mine.values(), key=growth, default=None)
    if lead is None or not series[lead].labels or series[lead].metric not in front:
        return False
    same = front[series[lead].metric]
    if seen.before[lead] <= seen.before[same] or growth(lead) >= growth(same):
        return False
    outer = _jitter(split, own)
    return bool(outer @ _jitter(split, fronts) > STANDARD_ERRORS / np.sqrt(len(outer)))


def _jitter(split: Split, series: Ints) -> Floats:
    """The series' common change over a few rows, in which a shared daily cycle barely shows."""
    normals = (split.read(some)[0] for some in in_chunks(series))
    steps = (unit_deviations(normal[:, SPAN:] - normal[:, :-SPAN])[0] for normal in normals)
    pattern: Floats = unit_deviations(np.atleast_2d(sum(part.sum(axis=0) for part in steps)))[0][0]
    return pattern
