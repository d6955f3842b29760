"""New versions of a service, as its labels show them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise

from rootward.baseline.derive.spans import spans_of
from rootward.baseline.window import Window
from rootward.model.arrays import Floats
from rootward.model.verdict import Rollout
from rootward.topology.versions import TEMPLATE_HASH, container_of, version_of

# A new version may take a while to get traffic, and its first rate comes a row or two late.
_LONGEST_LEAD_SECONDS, _LATEST_ROWS = 900, 2


def rollouts_in(window: Window) -> dict[str, list[Rollout]]:
    """For each service, the versions that appeared: by the best label first, then the latest."""
    versions: defaultdict[tuple[str, bool, str, str, str], dict[str, list[int]]] = defaultdict(dict)
    for at, series in enumerate(window.series):
        if version := version_of(series):
            label, value = version
            # The version in a runtime's or library's info metric is not the service's.
            name = series.metric.partition("{")[0]
            source = series.service, label == TEMPLATE_HASH, label, name, container_of(series)
            versions[source].setdefault(value, []).append(at)

    found: defaultdict[str, dict[Rollout, None]] = defaultdict(dict)
    for (service, _, label, *_), by_value in sorted(versions.items()):
        if len(by_value) < 2:
            continue
        spans = {value: spans_of(window, own).values() for value, own in by_value.items()}
        began = sorted((min(rows)[0], value) for value, rows in spans.items() if rows)
        for (old_row, old), (row, new) in reversed([*pairwise(began)]):
            if row > old_row + _LATEST_ROWS:
                time = float(window.times[row])
                found[service][Rollout(label=label, before=old, after=new, time=time)] = None
    return {service: [*own] for service, own in found.items()}


def rollouts_near(
    rollouts: Mapping[str, Sequence[Rollout]], times: Floats, onset: float
) -> dict[str, Rollout]:
    """For each service, a version that first appeared shortly before the onset."""
    step = (times[-1] - times[0]) / max(len(times) - 1, 1)
    return {
        service: rollout
        for service, own in rollouts.items()
        for rollout in reversed(own)
        if -_LONGEST_LEAD_SECONDS <= rollout.time - onset <= _LATEST_ROWS * step
    }
