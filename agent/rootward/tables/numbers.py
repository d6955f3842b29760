"""Numbers that were saved as text: `1.234,5`, `(12)`, `950 ms`."""

import math
import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from rootward.model.arrays import Floats, Mask
from rootward.model.errors import InputError
from rootward.tables.table import DecimalMark, cell_at
from rootward.tables.units import size_in_name, unit_of

MISSING = frozenset(
    spelling
    for word in (
        *("", "-", "--", "\N{EN DASH}", "\N{EM DASH}", "?", ".", "\\N", "NaN", "NaT", "NA", "N/A"),
        *("n.a.", "<NA>", "Null", "None", "Nil", "<nil>", "Undefined", "Missing", "No data"),
        *("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"),
    )
    for spelling in (word, word.lower(), word.upper())
)
_WORDS = {"true": 1.0, "false": 0.0} | dict.fromkeys(("inf", "infinity", "∞"), math.inf)
_LONGEST = 100
_NUMBER = re.compile(
    r"(?P<sign>[-+]?) ?(?P<digits>[.,]?\d(?:[\d.,]|[ '](?=\d{3}))*)(?P<power>[eE][-+]?\d+)?"
    r"(?P<minus>-?) ?(?P<unit>(?:[^\W\d]|[%°/ ])*)",
)
_PLAIN = re.compile(r"(-?\d+)([.,](?:\d\d?|\d{4,}))?(?: ([A-Za-z%/]+))?")
_GROUPED = r"(?:\d*|[1-9]\d{{0,2}}(?:[{0} ']\d{{3}})+|[1-9]\d?(?:[{0}]\d\d)+[{0}]\d{{3}})"
_FORMS: dict[DecimalMark, re.Pattern[str]] = {
    ".": re.compile(_GROUPED.format(",") + r"(?:\.\d*)?"),
    ",": re.compile(_GROUPED.format(".") + r"(?:,\d*)?"),
}
# Powers are spoilt on purpose, or normalising would turn 10² into 102.
_TYPOGRAPHY = str.maketrans(
    "\N{MINUS SIGN}\N{EN DASH}\N{RIGHT SINGLE QUOTATION MARK}⁰¹²³⁴⁵⁶⁷⁸⁹", "--'" + "^" * 10
)


class NotNumbersError(Exception):
    """The cells are not one quantity. The arguments are the reason and an example."""


class _Written(NamedTuple):
    """A cell's value under each decimal mark; NaN where the mark does not fit."""

    point: float
    comma: float
    unit: str = ""


_NO_NUMBER = _Written(math.nan, math.nan)


def _written(cell: str) -> _Written:
    if len(cell) > _LONGEST:
        return _NO_NUMBER
    if plain := _PLAIN.fullmatch(cell):
        return _plain(*plain.groups(""))
    text = unicodedata.normalize("NFKC", cell.translate(_TYPOGRAPHY)).strip().removeprefix("'")
    if text.startswith("(") and text.endswith(")"):
        text = "-" + text[1:-1]
    if (word := text.lstrip("+-").lower()) in _WORDS:
        return _Written(_WORDS[word], _WORDS[word])
    if not (found := _NUMBER.fullmatch(text)) or (found["sign"] and found["minus"]):
        return _NO_NUMBER

    def value(mark: DecimalMark) -> float:
        if not _FORMS[mark].fullmatch(found["digits"]):
            return math.nan
        digits = re.sub(rf"[^\d{mark}]", "", found["digits"]).replace(",", ".")
        return float(found["sign"] + found["minus"] + digits + (found["power"] or ""))

    return _Written(value("."), value(","), found["unit"].strip())


def _plain(whole: str, fraction: str, unit: str) -> _Written:
    """The usual cell, which has no mark that could separate thousands."""
    value = float(f"{whole}.{fraction[1:]}")
    point, comma = (math.nan if fraction.startswith(other) else value for other in ",.")
    return _Written(point, comma, unit)


def is_number(cell: str) -> bool:
    written = _written(cell)
    return not (math.isnan(written.point) and math.isnan(written.comma))


def decimal_mark(cells: Iterable[str]) -> DecimalMark | None:
    """The mark that the cells show. `1,5` and `1,234.5` show one; `1,234` does not."""
    return _shown([_written(cell) for cell in cells if "." in cell or "," in cell])


def _shown(cells: list[_Written]) -> DecimalMark | None:
    lead = sum(math.isnan(cell.comma) - math.isnan(cell.point) for cell in cells)
    return None if not lead else "." if lead > 0 else ","


def read_numbers(cells: "pd.Series", name: str, decimal: DecimalMark | None) -> tuple[Floats, Mask]:
    """The values of one column, and which cells held something else and became gaps.

    `decimal` settles the cells only where the column itself does not.
    """
    codes, distinct = pd.factorize(cells.astype("str").str.strip())
    # A missing cell has the code -1, which picks this last entry.
    texts = [*distinct.tolist(), ""]
    written = [_written(text) for text in texts]
    mark = _shown(written) or decimal
    values = np.array([cell.comma if mark == "," else cell.point for cell in written])
    filled = ~np.array([text in MISSING for text in texts])[codes]
    numeric = ~np.isnan(values[codes])
    if 2 * numeric.sum() < filled.sum():
        raise NotNumbersError(
            "text, not numbers", cell_at(cells, int((filled & ~numeric).argmax()))
        )
    if mark is None:
        _refuse_ambiguous(cells, np.array(["," in text for text in texts])[codes] & numeric)

    units = [unit_of(cell.unit) for cell in written]
    unknown = np.array([unit is None for unit in units])[codes] & numeric
    if unknown.sum() > max(1, numeric.sum() // 100):
        first = int(unknown.argmax())
        reason = f"the unit {written[codes[first]].unit!r} is not known"
        raise NotNumbersError(reason, cell_at(cells, first))
    # Zero is the same in any unit, and is often written with none.
    bases = {u.base: at for at, u in enumerate(units) if u and 0 < abs(values[at]) < math.inf}
    if len(bases) > 1:
        examples = (cell_at(cells, int((codes == at).argmax())) for at in [*bases.values()][:2])
        raise NotNumbersError("units that do not convert into each other", "; ".join(examples))
    sizes = np.array([unit.size if unit else math.nan for unit in units])
    with np.errstate(over="ignore"):
        values = (values * (sizes / size_in_name(name, next(iter(bases), ""))))[codes]
    return values, filled & np.isnan(values)


def _refuse_ambiguous(cells: "pd.Series", ambiguous: Mask) -> None:
    if ambiguous.any():
        raise InputError(
            f"column {cells.name!r}, {cell_at(cells, int(ambiguous.argmax()))} may have a decimal "
            "comma or a thousands comma; pass --decimal comma or --decimal point"
        )
