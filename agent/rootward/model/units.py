"""Values as people say them: `140 ms`, `1.2 GiB`, `2.5%`, `30/s`."""

import re
from datetime import UTC, datetime
from functools import lru_cache

from rootward.model.brevity import digits_short_of_whole
from rootward.model.verdict import Evidence

_TIME = ((86400, "d"), (3600, "h"), (60, "min"), (1, "s"), (1e-3, "ms"), (1e-6, "µs"))
_BYTES = ((2**40, "TiB"), (2**30, "GiB"), (2**20, "MiB"), (2**10, "KiB"), (1, "B"))
_PLAIN = ((1e12, "T"), (1e9, "G"), (1e6, "M"), (1, ""))
_STATED = {"s": "seconds", "ms": "ms", "By": "bytes"}
_WAITING_FOR_CPU = {"throttled", "pressure", "waiting"}


def change(evidence: Evidence) -> tuple[str, str]:
    """The values before and after, with enough digits to tell them apart."""
    for digits in (3, 5, 8, 11, 14):
        before, after = (quantity(v, evidence, digits) for v in (evidence.before, evidence.after))
        if before != after or evidence.before == evidence.after:
            break
    return before, after


def quantity(value: float | None, of: Evidence, digits: int = 3) -> str:
    if value is None:
        return "no data"
    return in_unit(value, of.series, digits, unit=of.unit, per_second=of.per_second)


def in_unit(
    value: float, metric: str, digits: int = 3, *, unit: str | None = None, per_second: bool = False
) -> str:
    """In the stated `unit`, or the one in the metric's name; it claims no other."""
    rate = "/s" if per_second else ""
    # Seconds each second count what is busy at once, and `1 min/s` would hide that.
    times = _TIME[3:] if per_second else _TIME
    match _measure(metric, unit, per_second):
        case "ratio":
            return percent(value, digits)
        case "cores":
            return f"{_number(value, digits)} cores"
        case "bytes":
            return _scaled(value, _BYTES, digits) + rate
        case "seconds":
            return _scaled(value, times, digits) + rate
        case "ms":
            return _scaled(value / 1000, times, digits) + rate
    return _scaled(value, _PLAIN, digits_short_of_whole(value, digits)).replace(" ", "") + rate


def percent(share: float, digits: int = 3) -> str:
    """
    >>> percent(0.9999), percent(0.12345)
    ('99.99%', '12.3%')
    """
    return f"{_number(100 * share, digits_short_of_whole(100 * share, digits))}%"


@lru_cache(maxsize=1024)
def _measure(series: str, unit: str | None, per_second: bool) -> str | None:
    name = series.partition("{")[0].lower()
    # In `jobs_per_ms` the unit is what the value is divided by.
    words = {*re.split(r"[^a-z]+", name.partition("_per_")[0]), _STATED.get(unit or "")}
    if "ratio" in words and not per_second:
        return "ratio"
    if name.endswith(("_count", "_bucket")):
        return None
    if per_second and {"cpu", "seconds"} <= words and not words & _WAITING_FOR_CPU:
        return "cores"
    if stated := next((word for word in ("bytes", "seconds") if word in words), None):
        return stated
    return "ms" if words & {"ms", "milliseconds"} else None


def _scaled(value: float, units: tuple[tuple[float, str], ...], digits: int) -> str:
    size, unit = next((pair for pair in units if (abs(value) or 1) >= pair[0]), units[-1])
    return f"{_number(value / size, digits)} {unit}"


def _number(value: float, digits: int) -> str:
    return f"{value:,.0f}" if 10**digits - 0.5 <= abs(value) < 1e15 else f"{value:.{digits}g}"


def moment(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d %H:%M:%S} UTC"


def clock(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%H:%M} UTC"


def span(seconds: float) -> str:
    return _scaled(seconds, _TIME, 2)
