"""The series that Prometheus makes of a histogram or a summary."""

import math
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import Any
from weakref import WeakValueDictionary

from rootward.ingest.decoders.sample_buffer import UnsupportedError
from rootward.model.series import Labels

MOST_BOUNDS = 1000


class Part:
    """What one series adds to its metric's name and labels. Compared by identity, for speed."""

    def __init__(self, suffix: str, **labels: str) -> None:
        self.suffix, self.labels = suffix, labels


Parted = tuple[tuple[Part, ...], list[float]]
"""Parts, and a value for each."""

WHOLE, COUNT, SUM = Part(""), Part("_count"), Part("_sum")

_in_use: WeakValueDictionary[tuple[str, str], Part] = WeakValueDictionary()


def _numbered(suffix: str, label: str, number: float) -> Part:
    text = _written(number)
    return _in_use.setdefault((label, text), Part(suffix, **{label: text}))


def bucket(bound: float) -> Part:
    return _numbered("_bucket", "le", bound)


def quantile(rank: float) -> Part:
    return _numbered("", "quantile", rank)


def _written(number: float) -> str:
    return repr(number + 0.0).replace("-inf", "-Inf").replace("inf", "+Inf")


def spelt(name: str, labels: dict[str, str]) -> Labels:
    """The labels with one spelling of each bound: `1`, `1.0` and `1e0` are the same bucket."""
    label = "le" if name.endswith("_bucket") else "quantile"
    if label in labels:
        with suppress(ValueError):
            labels[label] = _written(float(labels[label]))
    return labels


def check_bounds(count: int) -> None:
    if count > MOST_BOUNDS:
        raise UnsupportedError(f"more than {MOST_BOUNDS:,} buckets or quantiles")


@lru_cache(maxsize=512)
def histogram_parts(bounds: tuple[float, ...]) -> tuple[Part, ...]:
    """A bucket for each bound, then the +Inf bucket, the count and the sum."""
    check_bounds(len(bounds))
    if not all(low < high for low, high in pairwise((*bounds, math.inf))):
        raise ValueError("the bucket bounds do not rise")
    return (*map(bucket, (*bounds, math.inf)), COUNT, SUM)


@lru_cache(maxsize=512)
def _summary_parts(ranks: tuple[float, ...]) -> tuple[Part, ...]:
    check_bounds(len(ranks))
    if not all(0 <= rank <= 1 for rank in ranks):
        raise ValueError("a quantile is outside 0 to 1")
    return (*map(quantile, ranks), COUNT, SUM)


def summary(quantiles: Sequence[Any], count: float, total: float) -> Parted:
    """Each of `quantiles` has a `quantile` and a `value`."""
    parts = _summary_parts(tuple(entry.quantile for entry in quantiles))
    return parts, [*(entry.value for entry in quantiles), count, total]


def histogram(
    bounds: Sequence[float], counts: Sequence[float], count: float, total: float
) -> Parted:
    """Parts and values from each bucket's own count. That of the open-ended one may be missing."""
    if not 0 <= len(counts) - len(bounds) <= 1:
        raise ValueError(f"{len(counts)} bucket counts for {len(bounds)} bounds")
    if bounds and bounds[-1] == math.inf:
        bounds = bounds[:-1]
    parts = histogram_parts(tuple(bounds))
    return parts, [*accumulate(counts[: len(bounds)]), count, count, total]
