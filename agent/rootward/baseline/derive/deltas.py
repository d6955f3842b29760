"""Delta exporters send nothing for an interval without events."""

from collections import defaultdict

import numpy as np

from rootward.baseline.derive.recipes import Recipe, rebuilt, without
from rootward.baseline.window import Window
from rootward.model.arrays import Floats
from rootward.model.series import MetricType

_MOST_WITNESSES = 4


def with_quiet_deltas_at_zero(window: Window) -> Window:
    """A gap in a delta series is zero while other series show that its process is reporting."""
    deltas = {
        at for at, series in enumerate(window.series) if series.metric_type == MetricType.DELTA
    }
    if not deltas:
        return window
    witnesses = defaultdict(list)
    # Series that are not deltas come first, since they are never quiet.
    for at in sorted(range(len(window.series)), key=deltas.__contains__):
        witnesses[window.series[at].service, window.series[at].pod].append(at)
    recipes = [
        Recipe(series, [at, *witnesses[series.service, series.pod][:_MOST_WITNESSES]], _filled)
        for at, series in enumerate(window.series)
        if at in deltas
    ]
    return rebuilt(window, without(window, deltas), recipes)


def _filled(values: Floats) -> Floats:
    return np.where(np.isnan(values).all(axis=0), np.nan, np.nan_to_num(values[0]))
