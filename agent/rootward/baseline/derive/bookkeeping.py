"""Leaves out the series that describe the monitoring, and not the system."""

from rootward.baseline.derive.recipes import rebuilt, without
from rootward.baseline.window import Window
from rootward.model.series import NAME

_OF_THE_SCRAPE = ("scrape_samples_", "scrape_series_")


def without_bookkeeping(window: Window) -> Window:
    """OpenMetrics' `_created` is a timestamp, and a scrape's sample counts only echo `up`."""
    names = [series.labels.get(NAME, "") for series in window.series]
    known = set(names)
    dropped = {
        name
        for name in known
        if name.startswith(_OF_THE_SCRAPE)
        or (name.endswith("_created") and {f"{name[:-8]}_total", f"{name[:-8]}_count"} & known)
    }
    positions = {at for at, name in enumerate(names) if name in dropped}
    return rebuilt(window, without(window, positions), []) if positions else window
