"""From series as they were scraped to series that an analysis can compare over time."""

from rootward.baseline.derive.bookkeeping import without_bookkeeping
from rootward.baseline.derive.deltas import with_quiet_deltas_at_zero
from rootward.baseline.derive.histograms import with_histograms_summarised
from rootward.baseline.derive.pods import with_pods_joined
from rootward.baseline.window import Window


def derived(window: Window) -> Window:
    """The window with histograms summarised and each pod carrying its predecessors' history.

    A histogram `x` gives `x:p50`, `x:p90`, `x:p99` and `x:mean` in place of `x_bucket` and `x_sum`;
    `x_count` is its rate. Series that need none of this keep their names and their order.
    """
    return with_pods_joined(summarised(window))


def summarised(window: Window) -> Window:
    """The part of `derived` that later rows cannot change, and that is thus safe to store."""
    return with_histograms_summarised(with_quiet_deltas_at_zero(without_bookkeeping(window)))
