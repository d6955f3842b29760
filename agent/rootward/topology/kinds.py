"""What a series measures, going by the naming conventions of Prometheus and OpenTelemetry."""

import re
from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from rootward.model.arrays import Ints, Mask
from rootward.model.series import Kind, Series


class Signal(IntEnum):
    """The kinds that config knows, split where the analysis treats them differently."""

    RESOURCE = 0
    """What goes on inside a service, and doesn't spread to its callers."""
    WAITING = 1
    """Queues, pools, threads and what they hold, which also fill up while a callee is slow."""
    LATENCY = 2
    ERRORS = 3
    REQUESTS = 4
    VOLUME = 5
    """Load that is not a count of requests: bytes, packets, system calls."""
    OTHER = 6


class Kinds(NamedTuple):
    """One entry for each series."""

    signal: Ints
    harm: Ints
    """The direction in which a change is bad: 1 for up, -1 for down, 0 for either."""
    fatal: Mask
    """It counts crashes, of which one is enough."""
    outward: Mask
    """It hurts callers without slowing the service itself, as crashes and cache misses do."""
    status: Ints
    """The `Code` that its status label gives."""


class Code(IntEnum):
    NONE = 0
    FAILED = 1
    RELAYED = 2
    """HTTP's 502 and 504, with which a service says that its callee failed."""


_SIGNALS: dict[Kind, tuple[Signal, ...]] = {
    "resource": (Signal.RESOURCE,),
    "latency": (Signal.LATENCY,),
    "errors": (Signal.ERRORS,),
    "load": (Signal.REQUESTS, Signal.VOLUME),
    "other": (Signal.OTHER,),
}


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_FATAL = _words("restart restarts oom oomkilled crash crashes panic panics deadlocks")
_OUTWARD = _FATAL | _words("miss misses evictions evicted")
_RESOURCE = _OUTWARD | _words(
    "cpu mem memory rss heap swap gc disk diskio fs filesystem iops iowait power watts throttled "
    "throttling lock locks pressure load1 load5 load15 loadavg"
)
_WAITING = _words(
    "queue queued backlog lag pool connections conns socket sockets threads goroutines flight "
    "inflight pending active concurrency fds descriptors handles scrape"
)
_STACKS = _words("virtual vms stack")
"""Memory of this sort grows with every thread that waits."""
_USE = _words("io utilization utilisation saturation")
_HEADROOM = _words("free available avail idle remaining")
_FAILURE = _words(
    "error errors err errs fail fails failed failure failures fault faults exception exceptions "
    "timeouts rejected refused dropped drop drops 5xx unavailable retransmits retries"
)
_SUCCESS = _words("availability success healthy ready apdex")
_NETWORK = _words("network net packets tcp")
_LATENCY = _words("latency latencies lat duration delay rt rtt ttfb elapsed")
_TIME = _words("seconds milliseconds ms time")
_TIMED = _words("request requests response query call rpc handling wait processing mean")
_TALLY = _words("count bucket")
_REQUESTS = _words(
    "request requests req reqs responses rps qps tps ops operations throughput traffic workload "
    "load lod calls transactions queries commands messages handled"
)
_VOLUME = _NETWORK | _words("bytes size hits receive received transmit sent syscall syscalls")

_WORD = re.compile(r"5xx|[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*")
_QUANTILE = re.compile(r"p\d{2,3}")
_NAMES_QUANTILE = re.compile(r"[pP_]\d\d|quantile|percentile|median|max")
_LABEL = re.compile(r'([\w.]+)="((?:[^"\\]|\\.)*)"')
_HEADROOM_LABEL = re.compile(r'(mode|state)"?="(idle|free)"')
_STATUS_LABEL = re.compile(r"(^|[_.])(code|status|outcome|result|class)$")
_FAILED_STATUS = re.compile(
    r"5(\d\d|xx)?|429|.*(error|fail|timeout).*|internal|unavailable|deadline_?exceeded"
    r"|resource_?exhausted",
    re.IGNORECASE,
)
_OF_THE_SCRAPER = re.compile(r"up($|\{)|scrape_")


def kinds_of(series: Sequence[Series]) -> Kinds:
    """A kind that is set on a series overrides its name."""
    found = np.array([_classify(one.metric, one.kind) for one in series], np.intp)
    signal, harm, fatal, outward, status = found.T
    return Kinds(signal, harm, fatal > 0, outward > 0, status)


def is_probe(series: Series) -> bool:
    """Whether the scraper writes it, so that it goes on when the service is dead."""
    return bool(_OF_THE_SCRAPER.match(series.metric))


def is_quantile(series: Series) -> bool:
    return bool(_NAMES_QUANTILE.search(series.metric))


@lru_cache(maxsize=4096)
def _classify(metric: str, kind: Kind | None) -> tuple[Signal, int, bool, bool, Code]:
    name, _, labels = metric.partition("{")
    # What follows is a peer, whose name says nothing of what is measured.
    own_name = re.split("_to_|_from_", name)[0]
    parts = [word.lower() for word in _WORD.findall(own_name)]
    status = max((_status(*pair) for pair in _LABEL.findall(labels)), default=Code.NONE)
    signal, harm = _by_name(parts, labels, status)
    if kind is not None and signal not in _SIGNALS[kind]:
        signal, harm = _SIGNALS[kind][0], int(kind == "latency")
    outward = "up" in parts or not _OUTWARD.isdisjoint(parts)
    return signal, harm, not _FATAL.isdisjoint(parts), outward, status


def _by_name(parts: list[str], labels: str, status: Code) -> tuple[Signal, int]:
    words = frozenset(parts)
    filling = -1 if words & _HEADROOM or _HEADROOM_LABEL.search(labels) else 1
    timed = _is_timed(words)
    if parts[-1:] == ["up"]:
        return Signal.RESOURCE, -1
    if words & _STACKS and words & {"memory", "memstats"}:
        return Signal.WAITING, filling
    if words & _RESOURCE or (words & _NETWORK and words & _FAILURE):
        return Signal.RESOURCE, filling
    if words & _FAILURE:
        return Signal.ERRORS, filling
    if words & _WAITING:
        return Signal.WAITING, filling
    if timed and parts[-1] not in _TALLY:
        return Signal.LATENCY, 1
    if words & _SUCCESS:
        return Signal.ERRORS, -1
    if status:
        return Signal.ERRORS, 1
    if words & _VOLUME:
        return Signal.VOLUME, 0
    if timed or words & _REQUESTS:
        return Signal.REQUESTS, 0
    return (Signal.RESOURCE, filling) if words & _USE else (Signal.OTHER, 0)


def _is_timed(words: frozenset[str]) -> bool:
    if words & _LATENCY or (words & _TIME and words & _TIMED):
        return True
    return not words & _VOLUME and any(map(_QUANTILE.fullmatch, words))


def _status(label: str, value: str) -> Code:
    if label in ("error", "error_type", "error.type"):
        failed = value.lower() not in ("", "false", "none")
    else:
        failed = bool(_STATUS_LABEL.search(label) and _FAILED_STATUS.fullmatch(value))
    if not failed:
        return Code.NONE
    return Code.RELAYED if value in ("502", "504") else Code.FAILED
