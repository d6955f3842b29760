"""Ages and covariates in the units that people use, where a name states what they are in."""

from typing import NamedTuple

from rootward.model.units import in_unit
from rootward.survival.result import Terms


class Unit(NamedTuple):
    size: float
    suffix: str

    def write(self, value: float, digits: int = 3) -> str:
        return number(value / self.size, digits) + self.suffix


_TIMES = [
    Unit(*unit) for unit in ((1e-3, " ms"), (1, " s"), (60, " min"), (3600, " h"), (86400, " days"))
]
_SECONDS_IN = {"milliseconds": 1e-3, "seconds": 1, "minutes": 60}


def number(value: float, digits: int = 4) -> str:
    """
    >>> number(1137.4, 3), number(0.04567, 2), number(10000.0016, 8)
    ('1,137', '0.046', '10,000.002')
    """
    rounded = float(f"{value:.{digits}g}")
    return f"{value:,.0f}" if 10**digits <= abs(rounded) < 1e12 else f"{rounded:,.12g}"


def age_unit(terms: Terms, size: float) -> Unit:
    """For ages of about `size`. Hours, days and longer units stay as the table has them."""
    if seconds := _SECONDS_IN.get(terms.age_unit or ""):
        unit = _fitting(_TIMES, size * seconds)
        return Unit(unit.size / seconds, unit.suffix)
    return Unit(1, f" {terms.age_unit}" if terms.age_unit else "")


def age(terms: Terms, value: float) -> str:
    """
    >>> age(Terms(age_unit="seconds"), 892), age(Terms(age_unit="days"), 1137.4)
    ('14.9 min', '1,137 days')
    """
    return age_unit(terms, value).write(value)


def amount(terms: Terms, name: str, value: float, digits: int = 3) -> str:
    """Of the covariate `name`.

    >>> amount(Terms(), "memory_bytes", 63e6), amount(Terms(rates=("jobs",)), "jobs", 4)
    ('60.1 MiB', '4/s')
    """
    return in_unit(value, name, digits, per_second=name in terms.rates)


def _fitting(units: list[Unit], value: float) -> Unit:
    """The largest of which there are two, since 90 min reads better than 1.5 h."""
    return next((unit for unit in units[::-1] if abs(value) >= 2 * unit.size), units[0])
