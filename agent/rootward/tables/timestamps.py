"""Reads a column of times, and single times, under one set of assumptions."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from typing import get_args

import numpy as np
import pandas as pd

from rootward.model.arrays import Floats, Ints, Mask
from rootward.model.errors import InputError
from rootward.model.times import unix_seconds
from rootward.tables.dates import DateOrder, Spelt, read_date
from rootward.tables.numbers import decimal_mark, read_numbers
from rootward.tables.table import cell_at, quoted
from rootward.tables.zones import localised, readings, refuse_unexplained_fold, zone_named

_DAY = 86400
# The years 1900 to 2200. Anything else is a misreading, or a stand-in for "no time".
_EARLIEST, _LATEST = -2208988800, 7258118400
# Spreadsheets count days: these are 1970, 2000 and 2100.
_SERIAL_EPOCH, _FIRST_SERIAL, _LAST_SERIAL = 25569, 36526, 73051
_UNIX = re.compile(r"-?\d+([.,]\d+)?([eE][-+]?\d+)?|\d{1,3}([,. ]\d{3}){3,}")
_NUMERIC_DATE = re.compile(r"(?<![\d:./-])\d\d?([./-]) ?\d\d?\1 ?(\d\d|\d{4})(?!\d)")


@dataclass(frozen=True)
class Stamps:
    seconds: Floats
    """NaN where the cell is not a time."""
    local: Mask
    """True where `seconds` is a wall clock's reading, and still needs a zone."""

    def __getitem__(self, rows: Mask | Ints) -> "Stamps":
        return Stamps(self.seconds[rows], self.local[rows])


class Calendar:
    """The zone and the order of day and month, for times that state neither."""

    def __init__(self, zone: str | tzinfo | None = None, order: DateOrder | None = None) -> None:
        if order not in (None, *get_args(DateOrder)):
            raise InputError(f"the date order must be dmy, mdy or ymd, not {order!r}")
        self._stated = zone_named(zone) if isinstance(zone, str) else zone
        self._order, self._assumed = order, False
        self.zone = self._stated or UTC

    @property
    def assumption(self) -> str:
        """A sentence on the zone, if any time needed it."""
        if not self._assumed:
            return ""
        hint = "" if self._stated else "; --timezone sets another"
        return f"Times with no zone were read as {self.zone}{hint}."

    def stamps(self, cells: "pd.Series") -> Stamps:
        if cells.dtype.kind == "M":
            zone = UTC if cells.dt.tz else None
            since = (cells - pd.Timestamp(0, tz=zone).as_unit("s")).dt.total_seconds()
            stamps = Stamps(np.asarray(since, np.float64), np.full(len(cells), not zone))
        elif cells.dtype.kind == "m":
            stamps = _from_numbers(cells.dt.total_seconds().to_numpy(float, na_value=np.nan))
        elif cells.dtype.kind in "fiu":
            stamps = _from_numbers(cells.to_numpy(float, na_value=np.nan))
        else:
            stamps = self._from_text(cells)
        plausible = (stamps.seconds >= _EARLIEST) & (stamps.seconds <= _LATEST)
        return Stamps(np.where(plausible, stamps.seconds, np.nan), stamps.local)

    def unix(self, stamps: Stamps, series: Ints, cells: "pd.Series") -> Floats:
        """Unix seconds for rows in the table's order, where `series` says whose each row is."""
        seconds, local = stamps.seconds.copy(), stamps.local
        if local.any():
            self._assumed = True
            if self._stated:
                seconds[local] = localised(seconds[local], self.zone, series[local], cells[local])
            else:
                refuse_unexplained_fold(seconds[local], series[local], cells[local])
        return seconds

    def incident_start(self, written: float | str | datetime | None) -> float | None:
        return None if written is None else self.moment(written, "the incident start")

    def moment(self, written: float | str | datetime, what: str) -> float:
        """One time that the user gave."""
        try:
            stamps = self.stamps(pd.Series([written]))
        except InputError as error:
            raise InputError(str(error).replace("row 0:", what, 1)) from None
        if np.isnan(stamps.seconds[0]):
            raise InputError(
                f"{what} {quoted(written)} is neither a Unix time nor a date and time "
                "such as 2026-01-31T14:05:00Z"
            )
        if not stamps.local[0]:
            return float(stamps.seconds[0])
        self._assumed = True
        [early], [late] = readings(stamps.seconds, self.zone)
        if early != late:
            problem = "does not exist" if np.isnan(early) else "occurs twice"
            raise InputError(
                f"{what} {quoted(written)} {problem} in {self.zone}, where the clocks changed; "
                "add its offset, such as +01:00"
            )
        return float(early)

    def written(self, seconds: float) -> str:
        return f"{datetime.fromtimestamp(seconds, self.zone):%Y-%m-%d %H:%M:%S %Z}"

    def _from_text(self, cells: "pd.Series") -> Stamps:
        codes, distinct = pd.factorize(cells.astype("str").str.strip())
        # A missing cell has the code -1, which picks this last entry.
        texts = [*distinct.tolist(), ""]
        numeric = np.array([bool(_UNIX.fullmatch(text)) for text in texts])
        dated = [text for text, is_number in zip(texts, numeric, strict=True) if not is_number]
        seconds, local = np.full(len(texts), np.nan), np.zeros(len(texts), bool)
        dates = self._from_dates(dated, cells)
        seconds[~numeric], local[~numeric] = dates.seconds, dates.local
        if numeric.any():
            written = pd.Series(texts)[numeric]
            numbers = _from_numbers(read_numbers(written, "", decimal_mark(written) or ".")[0])
            seconds[numeric], local[numeric] = numbers.seconds, numbers.local
        return Stamps(seconds[codes], local[codes])

    def _from_dates(self, texts: list[str], cells: "pd.Series") -> Stamps:
        example = next(filter(None, map(_NUMERIC_DATE.search, texts)), None)
        if self._order or not example:
            return self._in_order(texts, self._order or "dmy", cells)
        orders: list[DateOrder] = ["dmy"] if example[1] == "." else ["dmy", "mdy"]
        if example[1] == "-" and len(example[2]) == 2:
            orders.append("ymd")
        read = {order: self._in_order(texts, order, cells) for order in orders}
        best, *others = _fitting({order: stamps.seconds for order, stamps in read.items()})
        if not others:
            self._order = best
        elif any(not np.array_equal(read[best].seconds, read[o].seconds, True) for o in others):
            raise InputError(
                f"{_first_with(cells, example.string)} does not show which number is the day; "
                f"pass --date-order {' or '.join([best, *others])}"
            )
        return read[best]

    def _in_order(self, texts: list[str], order: DateOrder, cells: "pd.Series") -> Stamps:
        seconds, local = np.full(len(texts), np.nan), np.zeros(len(texts), bool)
        for at, text in enumerate(texts):
            if spelt := read_date(text, order):
                moment = self._abbreviated(spelt, text, cells) if spelt[1] else spelt.moment
                local[at] = moment.tzinfo is None
                seconds[at] = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
        return Stamps(seconds, local)

    def _abbreviated(self, spelt: Spelt, text: str, cells: "pd.Series") -> datetime:
        for fold in (0, 1):
            moment = spelt.moment.replace(tzinfo=self.zone, fold=fold)
            if moment.tzname() == spelt.abbreviation:
                return moment
        raise InputError(
            f"{_first_with(cells, text)} is in {spelt.abbreviation}, which {self.zone} does not "
            "use then; name the place with --timezone, such as Europe/Berlin"
        )


def _first_with(cells: "pd.Series", text: str) -> str:
    return cell_at(cells, int((cells.astype("str").str.strip() == text).to_numpy().argmax()))


def _fitting(read: dict[DateOrder, Floats]) -> list[DateOrder]:
    """The orders that read the most cells; of those, any that do not leap a month at midnight."""
    known = {order: np.unique(times[~np.isnan(times)]) for order, times in read.items()}
    most = max(map(len, known.values()))
    valid = [order for order, times in known.items() if len(times) == most]
    unbroken = [order for order in valid if np.diff(known[order]).max(initial=0) <= _DAY]
    return unbroken or valid


def _from_numbers(numbers: Floats) -> Stamps:
    distinct, codes = np.unique(numbers, return_inverse=True)
    known = distinct[np.isfinite(distinct)]
    local = np.ones(len(numbers), bool)
    if len(known) and known[0] >= _FIRST_SERIAL and known[-1] < _LAST_SERIAL and (known % 1).any():
        return Stamps(np.round((numbers - _SERIAL_EPOCH) * _DAY), local)
    for digits, form in ((14, "%Y%m%d%H%M%S"), (12, "%Y%m%d%H%M"), (8, "%Y%m%d")):
        if (
            len(known)
            and 2000 <= known[0] / 10 ** (digits - 4) <= known[-1] / 10 ** (digits - 4) < 2100
        ):
            packed = pd.to_datetime([f"{n:.0f}" for n in distinct], format=form, errors="coerce")
            if len(packed.dropna()) == len(known):
                return Stamps((packed - pd.Timestamp(0)).total_seconds().to_numpy()[codes], local)
    return Stamps(np.array([unix_seconds(number) for number in distinct.tolist()])[codes], ~local)
