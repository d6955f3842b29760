"""What a series measures: by config, then by the catalogue, then by the words in its name."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from rootward.model.arrays import Ints, Mask
from rootward.model.naming import pairs_in
from rootward.model.series import UNIT, Kind, Series, Signal, plain_name
from rootward.topology import words
from rootward.topology.catalogue import Metric, listing
from rootward.topology.failures import Code, status_of


class Kinds(NamedTuple):
    """One entry for each series."""

    signal: Ints
    harm: Ints
    """The direction in which a change is bad: 1 for up, -1 for down, 0 for either."""
    fatal: Mask
    """It counts crashes, of which one is enough."""
    timed: Mask
    """Its name speaks of time."""
    status: Ints
    """The `Code` that its status label gives."""


_CONFIGURED: dict[Kind, tuple[Signal, ...]] = {
    "resource": (Signal.RESOURCE,),
    "latency": (Signal.LATENCY,),
    "errors": (Signal.ERRORS,),
    "load": (Signal.REQUESTS, Signal.VOLUME),
    "other": (Signal.OTHER,),
}
_LISTED = {signal.name.lower(): signal for signal in Signal} | {"load": Signal.REQUESTS}
_HARM = {"up": 1, "down": -1, "any": 0}
_CRASHES = ("oom_kill", "crash_loop")
_NAMES_QUANTILE = re.compile(r"[pP_]\d\d|\d%|quantile|percentile|median|max")
_OF_THE_SCRAPER = re.compile(r"up($|\{)|scrape_")


def kinds_of(series: Sequence[Series]) -> Kinds:
    found = np.array([_classify(one.metric, one.kind) for one in series], np.intp)
    signal, harm, fatal, timed, status = found.T
    return Kinds(signal, harm, fatal > 0, timed > 0, status)


def signal_of(series: Series) -> Signal:
    """A bucket is taken for its histogram, and not for the count of requests that it is."""
    name, brace, labels = series.metric.partition("{")
    return _classify(name.removesuffix("_bucket") + brace + labels, series.kind)[0]


def unit_of(series: Series) -> str | None:
    """The one that its format states, or else that the catalogue knows and its name doesn't say."""
    listed = listing(name := plain_name(series.metric.partition("{")[0]))
    family = name.removesuffix(listed.part)
    is_timed = listed.exporter and re.fullmatch(listed.exporter.milliseconds, family)
    return series.labels.get(UNIT, "ms" if is_timed else None)


def resource_of(metric: str) -> str:
    return words.resource_of(words.of_metric(metric.partition("{")[0]))


def has_failed(series: Series) -> bool:
    """Whether a status label says that what it counts has failed."""
    return _classify(series.metric, series.kind)[-1] != Code.NONE


def is_probe(series: Series) -> bool:
    """Whether the scraper writes it, so that it goes on when the service is dead."""
    return bool(_OF_THE_SCRAPER.match(series.metric))


def is_quantile(series: Series) -> bool:
    return bool(_NAMES_QUANTILE.search(series.metric))


@lru_cache(maxsize=4096)
def finding_of(metric: str) -> str | None:
    """What a change for the worse in it supports."""
    row = row_of(metric)
    return row.finding if row else words.finding_of(words.of_metric(metric.partition("{")[0]))


@lru_cache(maxsize=4096)
def row_of(metric: str) -> Metric | None:
    """The catalogue's row for a series' `metric`."""
    name, _, labels = metric.partition("{")
    listed = listing(plain_name(name))
    return listed.metric(pairs_in(labels)) if listed.rows else None


@lru_cache(maxsize=4096)
def _classify(metric: str, kind: Kind | None) -> tuple[Signal, int, bool, bool, Code]:
    name, _, labels = metric.partition("{")
    parts, status = words.of_metric(name), status_of(name, pairs_in(labels))
    fatal = words.finding_of(parts) in _CRASHES
    # An SLO may watch a recording rule, whose name says best what it measures.
    if (row := row_of(metric)) and row.signal != "rule":
        signal, harm = _by_row(row, listing(plain_name(name)).part, status)
        fatal = row.finding in _CRASHES or (fatal and signal == Signal.RESOURCE)
    else:
        signal, harm = words.signal_of(parts, labels, failed=bool(status))
    if kind is not None and signal not in _CONFIGURED[kind]:
        signal, harm = _CONFIGURED[kind][0], int(kind == "latency")
    return signal, harm, fatal, words.is_time(parts), status


def _by_row(row: Metric, part: str, status: Code) -> tuple[Signal, int]:
    signal, harm = _LISTED.get(row.signal, Signal.OTHER), _HARM[row.harm]
    if part in ("_count", "_bucket") and signal == Signal.LATENCY:
        signal, harm = Signal.REQUESTS, 0
    return (Signal.ERRORS, 1) if status and signal == Signal.REQUESTS else (signal, harm)
