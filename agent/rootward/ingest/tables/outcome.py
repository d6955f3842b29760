"""Which series the user means by the outcome."""

from collections.abc import Sequence

from rootward.derive import derived
from rootward.errors import InputError, suggest
from rootward.ingest.tables.history import History
from rootward.ingest.tables.names import find_name, folded
from rootward.naming import Naming
from rootward.selector import Selector
from rootward.series import NAME, Series


def outcome_name(history: History, wanted: str) -> str:
    """By its name, as `service/metric`, or by a selector that matches it alone."""
    name, losses = Naming().column(wanted.strip()).name, history.losses
    if folded(name) in {folded(Naming().column(shared).name) for shared in losses.repeated}:
        raise InputError(f"several different columns are named {wanted!r}; rename the outcome's")
    if any(series.name == name for series in history.window.series):
        return name
    series = derived(history.window).series
    names = [one.name for one in series]
    if (at := find_name(name, names)) is not None:
        return names[at]
    if (at := find_name(name, list(losses.skipped))) is not None:
        reason, example = list(losses.skipped.values())[at]
        raise InputError(f"cannot explain {wanted!r}: {reason} ({example})")
    found = _matching(wanted, series)
    if len(found) > 1:
        raise InputError(
            f"the outcome must be one series, but {wanted!r} matches {len(found)}, "
            f"such as {found[0]!r} and {found[1]!r}"
        )
    if not found:
        hint = suggest(wanted, names) or f"; the first are {', '.join(map(repr, names[:3]))}"
        raise InputError(f"no series is named {wanted!r}{hint}")
    return found[0]


def _matching(wanted: str, series: Sequence[Series]) -> list[str]:
    try:
        selector = Selector(wanted)
    except InputError:
        loose = folded(wanted)
        return [
            one.name
            for one in series
            if loose == folded(f"{one.service}/{one.metric.partition('{')[0]}")
        ]
    return [one.name for one in series if selector.matches(one.labels or {NAME: one.metric})]
