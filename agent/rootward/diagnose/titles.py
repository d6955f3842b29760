"""What a series is called for people: a plain title, and only the labels that tell it apart."""

import re
from collections.abc import Iterable

from rootward.model.brevity import shortened
from rootward.model.naming import pairs_in, written
from rootward.model.series import Series, Signal
from rootward.topology.failures import status_of
from rootward.topology.kinds import has_failed, row_of, signal_of

MOST_LABELS, LONGEST_VALUE = 3, 60
_QUANTILE = re.compile(r":p[\d.]+(?=\{|$)")
_OUTCOMES = {
    "error_ratio": "Share of requests that fail",
    "slow_request_ratio": "Share of requests that are slow",
}


def title_of(series: Series, caller: str | None, others: Iterable[Series]) -> str:
    """`others` are about the same entity. `caller` makes the calls that the series measures."""
    name, _, labels = series.metric.partition("{")
    rivals = {one.metric for one in others if one.caller == series.caller}
    rivals = {one for one in rivals if one.partition("{")[0] == name} - {series.metric}
    callers = [f"calls from {shortened(caller, LONGEST_VALUE)}"] if caller else []
    details = ", ".join([*callers, *_telling_labels(name, pairs_in(labels), rivals)])
    title = ", ".join(filter(None, measurement_of(series)))
    return f"{title} ({details})" if details else title


def measurement_of(series: Series) -> tuple[str, str]:
    """The catalogue's title or else the metric's own name, and a statistic such as `p99`."""
    name = series.metric.partition("{")[0]
    if series.name.startswith("slo:") and name in _OUTCOMES:
        return _OUTCOMES[name], ""
    # An SLO can be on any quantile, and the catalogue knows only the usual ones.
    row = row_of(_QUANTILE.sub(":p99", series.metric, count=1))
    if row is None or row.signal == "rule":
        return shortened(name or series.metric), ""
    family, _, statistic = name.rpartition(":")
    is_tally = row.type == "histogram" and name.endswith("_count")
    if row.signal == "load" or (is_tally and row.signal == "latency"):
        counted = "Requests" if is_tally else row.title
        is_failed = has_failed(series) or signal_of(series) == Signal.ERRORS
        return f"{counted} that failed" if is_failed else counted, ""
    return row.title, "count" if is_tally else statistic * bool(family)


def _telling_labels(name: str, labels: dict[str, str], rivals: set[str]) -> list[str]:
    """How it failed, then the fewest that no other series of the metric has too."""
    chosen = [key for key in labels if status_of(name, {key: labels[key]}) and key != "reason"][:1]
    # With a comma before each label, `code` isn't found in `response_code`.
    spelt = {key: f",{written({key: value})[1:-1]}" for key, value in labels.items()}
    left = [one.replace("{", ",", 1) for one in rivals]
    while len(chosen) < MOST_LABELS and labels:
        left = [one for one in left if all(spelt[key] in one for key in chosen)]
        sharing = {key: sum(pair in one for one in left) for key, pair in spelt.items()}
        best = min(labels, key=lambda key: (sharing[key], len(spelt[key])))
        if sharing[best] == len(left):
            break
        chosen.append(best)
    return [f"{shortened(k, LONGEST_VALUE)}={shortened(labels[k], LONGEST_VALUE)}" for k in chosen]
