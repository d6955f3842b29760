"""Values as people say them: `140 ms`, `1.2 GiB`, `2.5%`, `30/s`."""

import re
from datetime import UTC, datetime

from rootward.model.verdict import Evidence

_TIME = ((86400, "d"), (3600, "h"), (60, "min"), (1, "s"), (1e-3, "ms"), (1e-6, "µs"))
_BYTES = ((2**40, "TiB"), (2**30, "GiB"), (2**20, "MiB"), (2**10, "KiB"), (1, "B"))
_PLAIN = ((1e12, "T"), (1e9, "G"), (1e6, "M"), (1, ""))
_STATED = {"s": "seconds", "ms": "ms", "By": "bytes"}


def change(evidence: Evidence) -> tuple[str, str]:
    """The values before and after, with enough digits to tell them apart."""
    for digits in (3, 5, 8, 11, 14):
        before, after = (quantity(v, evidence, digits) for v in (evidence.before, evidence.after))
        if before != after or evidence.before == evidence.after:
            break
    return before, after


def quantity(value: float | None, of: Evidence, digits: int = 3) -> str:
    """A value of a series, in its stated unit or the one in its name; it claims no other."""
    if value is None:
        return "no data"
    name, per_second = of.series.partition("{")[0].lower(), of.per_second
    words = {*re.split(r"[^a-z]+", name), _STATED.get(of.unit or "")}
    rate = "/s" if per_second else ""
    if "ratio" in words and not per_second:
        return f"{_number(100 * value, digits)}%"
    if not name.endswith(("_count", "_bucket")):
        if "bytes" in words:
            return _scaled(value, _BYTES, digits) + rate
        if per_second and {"cpu", "seconds"} <= words and "throttled" not in words:
            return f"{_number(value, digits)} cores"
        if "seconds" in words:
            return _scaled(value, _TIME, digits) + rate
        if words & {"ms", "milliseconds"}:
            return _scaled(value / 1000, _TIME, digits) + rate
    return _scaled(value, _PLAIN, digits).replace(" ", "") + rate


def _scaled(value: float, units: tuple[tuple[float, str], ...], digits: int) -> str:
    size, unit = next((pair for pair in units if (abs(value) or 1) >= pair[0]), units[-1])
    return f"{_number(value / size, digits)} {unit}"


def _number(value: float, digits: int) -> str:
    return f"{value:,.0f}" if 10**digits - 0.5 <= abs(value) < 1e15 else f"{value:.{digits}g}"


def moment(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d %H:%M:%S} UTC"


def span(seconds: float) -> str:
    return _scaled(seconds, _TIME, 2)
