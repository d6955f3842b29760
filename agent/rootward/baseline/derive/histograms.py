"""Quantile and mean series from the buckets, sums and counts of histograms and summaries."""

from collections import defaultdict
from functools import partial

import msgspec
import numpy as np

from rootward.baseline.derive.recipes import Recipe, rebuilt, with_metric, without
from rootward.baseline.histogram import bucket_bound, family_of, quantile
from rootward.baseline.window import Window
from rootward.model.arrays import Floats
from rootward.model.naming import written
from rootward.model.series import NAME, MetricType, Series

QUANTILES = {"p50": 0.5, "p90": 0.9, "p99": 0.99}


def with_histograms_summarised(window: Window) -> Window:
    buckets: defaultdict[object, dict[float, int]] = defaultdict(dict)
    sums, counts = {}, {}
    for at, series in enumerate(window.series):
        name = series.labels.get(NAME, "")
        if (bound := bucket_bound(series.labels)) is not None:
            buckets[family_of(series.labels)][bound] = at
        elif name.endswith("_sum"):
            sums[family_of(series.labels)] = at
        elif name.endswith("_count"):
            counts[family_of(series.labels)] = at

    recipes: list[Recipe] = []
    replaced: set[int] = set()
    for family in buckets.values():
        bounds = sorted(family)
        if len(bounds) > 1 and bounds[-1] == np.inf:
            inputs = [family[bound] for bound in bounds]
            replaced.update(inputs)
            for statistic, q in QUANTILES.items():
                series = _statistic(window.series[inputs[0]], statistic)
                recipes.append(Recipe(series, inputs, partial(quantile, q, np.array(bounds))))
    for key, total in sums.items():
        if key in counts:
            replaced.add(total)
            series = _statistic(window.series[total], "mean")
            recipes.append(Recipe(series, [total, counts[key]], _mean))
    return rebuilt(window, without(window, replaced), recipes) if recipes else window


def _statistic(part: Series, statistic: str) -> Series:
    name = f"{part.labels[NAME].rpartition('_')[0]}:{statistic}"
    labels = {key: value for key, value in part.labels.items() if key != "le"} | {NAME: name}
    return msgspec.structs.replace(
        with_metric(part, name, hidden=["le"]),
        name=written(labels),
        labels=labels,
        metric_type=MetricType.GAUGE,
    )


def _mean(sum_and_count: Floats) -> Floats:
    total, count = sum_and_count
    mean: Floats = total / np.where(count > 0, count, np.nan)
    return mean
