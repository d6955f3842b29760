"""Guesses who calls whom from normal times, when no call graph is given.

A caller's latency contains its callee's, and the front's contains both. So along a chain of calls
the jitter of neighbours is alike, and the likeness to the front's fades with every hop.
"""

from collections.abc import Mapping
from itertools import permutations

import numpy as np

from rootward.arrays import Floats, Ints
from rootward.causal.departure import unit_deviations
from rootward.causal.split import Split, in_chunks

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


def _jitter(split: Split, series: Ints) -> Floats:
    """The series' common change over a few rows, in which a shared daily cycle barely shows."""
    normals = (split.read(some)[0] for some in in_chunks(series))
    steps = (unit_deviations(normal[:, SPAN:] - normal[:, :-SPAN])[0] for normal in normals)
    pattern: Floats = unit_deviations(np.atleast_2d(sum(part.sum(axis=0) for part in steps)))[0][0]
    return pattern
