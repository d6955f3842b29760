"""Says what comes nearest to a selector that matches no series."""

import heapq
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from rootward.detect.series_set import SeriesSet
from rootward.model.errors import suggest
from rootward.model.selector import Selector
from rootward.model.series import NAME, Labels, Series, plain_name

_MATCHER = re.compile(r"""([\w.]+)"?\s*=~?\s*(["'`])(.*?)\2""")
_MOST_COMPARED, _MOST_LISTED = 200, 5


class NearMisses:
    """
    >>> held = [Series("", "web", "up", {NAME: "up", "job": "checkout"})]
    >>> NearMisses(held).hint(Selector('up{job="chekout"}'))
    "no such series has job 'chekout'; did you mean 'checkout'?"
    """

    def __init__(self, held: Iterable[Series]) -> None:
        self._by_metric: defaultdict[str, list[Labels]] = defaultdict(list)
        for series in held:
            # A selector may name a histogram without `_bucket`.
            self._by_metric[series.labels[NAME].removesuffix("_bucket")].append(series.labels)

    def hint(self, selector: Selector, series_sets: Sequence[SeriesSet] = ()) -> str | None:
        """`series_sets` are the SLO's, which may ask more of a series than the selector does."""
        if selector.name is None or not self._by_metric:
            return None
        if not (own := self._by_metric.get(selector.name.removesuffix("_bucket"))):
            return _suggested(selector.name, self._by_metric) or "no metric has a name like it"
        keys = [key for key in dict.fromkeys(selector.labels) if key != NAME]
        # Series that agree in the selector's labels are all one to it.
        distinct = {tuple(map(labels.get, keys)): labels for labels in own}.values()
        if any(selector.matches(labels, NAME.__eq__) for labels in distinct):
            if any(found.wants(labels) for found in series_sets for labels in own):
                return "only other scopes have such series"
            return "the metric exists, but not as the histogram or summary that the SLO needs"
        for key in keys:
            others = {NAME, key}.__contains__
            if near := [labels for labels in distinct if selector.matches(labels, others)]:
                return _about_label(selector, key, near)
        stated = ",".join(f'{key}="{own[0].get(key, "")}"' for key in keys)
        return f"the metric exists, but with other labels, such as {{{stated}}}"


def _about_label(selector: Selector, key: str, near: list[Labels]) -> str:
    """`near` holds the series that fail on this label alone."""
    if not (values := {labels[key] for labels in near if key in labels}):
        names = near[0].keys() - {NAME}
        advice = _suggested(key, names) or f"it has {_listed(names) or 'none'}"
        return f"the metric has no label {key!r}; {advice}"
    given = {plain_name(name): value for name, _, value in _MATCHER.findall(selector.text)}
    if key in given and (advice := _suggested(given[key], values)):
        return f"no such series has {key} {given[key]!r}; {advice}"
    return f"such series have {key} {_listed(values)}"


def _suggested(word: str, known: Collection[str]) -> str:
    """difflib is slow, so it gets only the names that share the most with the word."""
    parts = {word[at : at + 3] for at in range(0, min(len(word), 60), 3)}
    likeliest = heapq.nlargest(
        _MOST_COMPARED, known, key=lambda name: sum(map(name.__contains__, parts))
    )
    return suggest(word, likeliest).removeprefix("; ")


def _listed(names: Collection[str]) -> str:
    more = len(names) - _MOST_LISTED
    listed = ", ".join(map(repr, heapq.nsmallest(_MOST_LISTED, names)))
    return f"{listed} and {more:,} more" if more > 0 else listed
