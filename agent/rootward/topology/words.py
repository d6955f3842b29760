"""What a metric measures, going by the naming conventions of Prometheus and OpenTelemetry."""

import re

from rootward.model.series import Signal


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_HARDWARE = {
    "memory": _words("mem memory rss heap swap"),
    "disk": _words("disk diskio fs filesystem iops iowait"),
    "cpu": _words("cpu pressure load1 load5 load15 loadavg"),
}
_FINDINGS = {
    "oom_kill": _words("oom oomkilled"),
    "crash_loop": _words("restart restarts crash crashes panic panics"),
    "cpu_throttling": _words("throttled throttling"),
    "cache_misses": _words("miss misses evictions evicted"),
    "lock_contention": _words("lock locks deadlocks"),
    "memory_leak": _words("gc"),
    "saturation": frozenset().union(*_HARDWARE.values()),
}
_RESOURCE = _words("power watts").union(*_FINDINGS.values())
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
    "timeouts rejected refused dropped drop drops 5xx unavailable retransmits retrans retries"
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
_PERCENTILE = re.compile(r"(\d{2,3})(\.\d+)?%")
"""As load generators head their columns of latencies."""
_HEADROOM_LABEL = re.compile(r'(mode|state)"?="(idle|free)"')


def of_metric(name: str) -> list[str]:
    # What follows is a peer, whose name says nothing of what is measured.
    own_name = re.split("_to_|_from_", name)[0]
    if percentile := _PERCENTILE.fullmatch(own_name):
        return [f"p{percentile[1]}"]
    return [word.lower() for word in _WORD.findall(own_name)]


def is_time(parts: list[str]) -> bool:
    return not (_TIME | _LATENCY).isdisjoint(parts)


def finding_of(parts: list[str]) -> str | None:
    words = frozenset(parts)
    if parts[-1:] == ["up"]:
        return "down"
    if words & _NETWORK and words & _FAILURE:
        return "network"
    if "pool" in words and words & _words("pending wait waits waiting timeouts exhausted"):
        return "pool_exhausted"
    return next((finding for finding, signs in _FINDINGS.items() if words & signs), None)


def resource_of(parts: list[str]) -> str:
    """Of a metric that shows saturation."""
    return next((name for name, signs in _HARDWARE.items() if signs.intersection(parts)), "cpu")


def signal_of(parts: list[str], labels: str, *, failed: bool) -> tuple[Signal, int]:
    """Also the direction in which a change is bad."""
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
    if failed:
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
