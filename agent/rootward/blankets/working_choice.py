"""Lets CFP pick the working set, from a shortlist that keeps many series cheap."""

from collections.abc import Sequence

import numpy as np

from rootward.baseline.window import Window, in_chunks
from rootward.blankets.blanket import Blanket
from rootward.blankets.cfp import prioritised
from rootward.blankets.sample import Sample
from rootward.blankets.search import inter_iamb
from rootward.model.arrays import Floats, Ints, finite_or_gap
from rootward.stats.correlation import unit_deviations

MOST_MODELLED = 10
"""Outcomes that get a blanket. Correlation alone serves any more."""
SECOND_LOOK = 50


def choose_series(window: Window, outcomes: Sequence[int], rows: Ints, count: int) -> Ints:
    """The outcomes, then each one's next best series in turn, up to `count` in all."""
    first = np.array(outcomes[:count], np.intp)
    modelled = range(min(len(first), MOST_MODELLED))

    def sample_of(series: Ints) -> Sample:
        return Sample(window.read(series).take(rows, axis=1))

    shortlist = _extended(first, count, window, rows, sample_of(first).patterns)
    sample, features = sample_of(shortlist), np.arange(len(first), len(shortlist))
    # A spouse, or a weak parent behind a crowd of look-alikes, shows only in what is left over.
    left_over = [sample.residual(i, inter_iamb(sample, i, features)) for i in modelled]
    del sample
    targets = unit_deviations(np.reshape(left_over, (-1, len(rows))))[0]
    shortlist = _extended(shortlist, SECOND_LOOK, window, rows, targets)

    sample, features = sample_of(shortlist), np.arange(len(first), len(shortlist))
    place = np.full(len(shortlist), len(shortlist))
    place[: len(first)] = -1
    for outcome in modelled:
        order = prioritised(Blanket(sample, outcome, features), features)
        place[order] = np.minimum(place[order], np.arange(len(order)))
    return shortlist[np.argsort(place, kind="stable")[:count]]


def _extended(chosen: Ints, more: int, window: Window, rows: Ints, targets: Floats) -> Ints:
    """Adds the series that are most correlated with any of the target patterns."""
    others = np.delete(np.arange(len(window.series)), chosen)
    relevance = np.zeros(len(window.series))
    for some in in_chunks(others):
        patterns = unit_deviations(finite_or_gap(window.read(some).take(rows, axis=1)))[0]
        relevance[some] = np.abs(patterns @ targets.T).max(axis=1, initial=0)
    return np.concatenate([chosen, others[np.argsort(-relevance[others], kind="stable")[:more]]])
