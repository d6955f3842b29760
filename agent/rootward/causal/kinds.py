"""What a series measures, going by the naming conventions of Prometheus and OpenTelemetry."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from rootward.series import Kind, Series


class Meaning(NamedTuple):
    kind: Kind
    harm: int
    """The direction in which a change is bad: 1 for up, -1 for down, 0 for either."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_FAILURE = _words(
    "error errors err errs fail fails failed failure failures fault faults exception exceptions "
    "timeouts rejected refused dropped drops 5xx unavailable retransmits retries bad"
)
_SUCCESS = _words("availability success successful uptime up healthy ready apdex")
_RESOURCE = _words(
    "cpu mem memory rss heap swap gc disk diskio fs filesystem io iops iowait power watts "
    "throttled throttling queue queued backlog lag pool connections conns socket sockets fds "
    "threads goroutines restart restarts oom lock locks saturation utilization utilisation "
    "pressure load1 load5 load15 loadavg"
)
_HEADROOM = _words("free available avail idle remaining")
_LATENCY = _words("latency latencies lat duration delay rt rtt ttfb elapsed")
_TIME = _words("seconds milliseconds ms time")
_ACTIVITY = _words("request requests response responses query call rpc handling wait processing")
_QUANTILE = re.compile(r"p\d{2,3}")
_LOAD = _words(
    "request requests req reqs rps qps tps ops throughput traffic workload load lod calls hits "
    "transactions queries messages handled network packets receive received transmit sent "
    "syscall syscalls"
)
_TALLY = _words("count sum bucket")

_WORD = re.compile(r"5xx|[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*")
_LABEL = re.compile(r'([\w.]+)="((?:[^"\\]|\\.)*)"')
_STATUS_LABEL = re.compile(r"(^|[_.])(code|status|outcome|result|class)$|^error([_.]type)?$")
_FAILED_STATUS = re.compile(
    r"5(\d\d|xx)|429|.*(error|fail|timeout).*|internal|unavailable|deadline_?exceeded"
    r"|resource_?exhausted",
    re.IGNORECASE,
)
_CALLEE_LABEL = re.compile(
    r"(server|peer|destination|upstream|target|callee|backend|to)([_.](service|workload))?"
    r"([_.]name)?"
)
_CALLEE_IN_NAME = re.compile(r"[_.]to[_.]([\w.-]+?)(?:[:{]|$)")


def meaning_of(series: Series) -> Meaning:
    """The series' kind and its harmful direction. A kind set on the series overrides its name."""
    named = _meaning_of_metric(series.metric)
    if series.kind is None or series.kind == named.kind:
        return named
    return Meaning(series.kind, 1 if series.kind == "latency" else 0)


def callee_of(series: Series, services: Mapping[str, object]) -> str | None:
    """The service at the far end of the calls that this series measures, if it names one."""
    named = [value for key, value in series.labels.items() if _CALLEE_LABEL.fullmatch(key)]
    named += _CALLEE_IN_NAME.findall(series.metric)
    return min((name for name in named if name in services), default=None)


@lru_cache(maxsize=4096)
def _meaning_of_metric(metric: str) -> Meaning:
    name, _, labels = metric.partition("{")
    # What follows "to" or "from" is a peer, whose name says nothing of what is measured.
    parts = [word.lower() for word in _WORD.findall(name)]
    peer = next((i for i, word in enumerate(parts) if i and word in ("to", "from")), len(parts))
    words = frozenset(parts[:peer])
    if words & _FAILURE:
        return Meaning("errors", 1)
    if words & _RESOURCE:
        return Meaning("resource", -1 if words & _HEADROOM or 'mode="idle"' in labels else 1)
    if words & _SUCCESS:
        return Meaning("errors", -1)
    if _is_timing(words) and parts[peer - 1] not in _TALLY:
        return Meaning("latency", 1)
    if any(_is_failure(key, value) for key, value in _LABEL.findall(labels)):
        return Meaning("errors", 1)
    if words & _LOAD or _is_timing(words):
        return Meaning("load", 0)
    return Meaning("other", 0)


def _is_timing(words: frozenset[str]) -> bool:
    if words & _LATENCY or (words & _TIME and words & (_ACTIVITY | {"mean"})):
        return True
    return not words & {"bytes", "size"} and any(map(_QUANTILE.fullmatch, words))


def _is_failure(label: str, value: str) -> bool:
    if not _STATUS_LABEL.search(label):
        return False
    if label.startswith("error"):
        return value.lower() not in ("", "false", "none")
    return _FAILED_STATUS.fullmatch(value) is not None
