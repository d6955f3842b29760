"""Decides whether a column is a number, a category or of no use."""

import re
import unicodedata

import numpy as np
import pandas as pd

from rootward.model.arrays import LARGEST_VALUE, Floats
from rootward.survival.cohort import Variable

MOST_LEVELS = 40
_FEWEST_IN_A_LEVEL, _EVENTS_PER_CODE = 3, 10
_ID_NAME = re.compile(r"(?i:(.*[\W_])?(id|uid|uuid|serial([\W_]?(no|number))?|sn))|.*[a-z]I[dD]")
_DIGITS = re.compile(r"(\d{1,18})")
_OTHER, _MISSING = "(other)", "(missing)"
_GAPS_THAT_MEAN_SOMETHING = 0.1


class UnusableError(Exception):
    """The argument completes the sentence "Left out 'column': ..."."""


def normalised(name: str, cells: "pd.Series", categorical: bool) -> "pd.Series":
    """Finite floats or text, with NaN for gaps."""
    if cells.dtype.kind == "M":
        raise UnusableError("it holds dates")
    if cells.dtype.kind in "fiub":
        cells = cells.astype(float).replace([np.inf, -np.inf], np.nan)
        if not categorical and not _is_id(name, cells.dropna()):
            return cells
        cells = cells.map(written, na_action="ignore")
    text = cells.astype("str").str.strip()
    text = text.where(text != "")
    spellings = text.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    usual = {_folded(str(spelling)): spelling for spelling in spellings.index[::-1]}
    text = text.map({spelling: usual[_folded(str(spelling))] for spelling in spellings.index})
    if text.notna().any() and text.isna().mean() > _GAPS_THAT_MEAN_SOMETHING:
        text = text.fillna(_MISSING)
    return _pooled(text.astype("str"))


def _folded(level: str) -> str:
    """The same for the ways in which people type one word."""
    return " ".join(unicodedata.normalize("NFKC", level).casefold().rstrip(".").split())


def written(number: float) -> str:
    return f"{number:.15g}"


def _is_id(name: str, numbers: "pd.Series") -> bool:
    if numbers.empty or (numbers % 1 != 0).any():
        return False
    counts_rows = numbers.is_unique and numbers.max() - numbers.min() < 2 * len(numbers)
    return bool(counts_rows or _ID_NAME.fullmatch(name))


def _pooled(text: "pd.Series") -> "pd.Series":
    counts = text.value_counts().sort_index()
    common = counts[counts >= _FEWEST_IN_A_LEVEL].nlargest(MOST_LEVELS)
    if 2 * common.sum() < counts.sum():
        raise UnusableError(f"with {len(counts):,} different values, it looks like an id")
    if len(counts) - len(common) < 2:
        return text
    return text.where(text.isin(common.index) | text.isna(), _OTHER)


def variable_of(cells: "pd.Series", events: int) -> Variable:
    """`cells` are `normalised` and have no gaps."""
    if cells.nunique() < 2:
        raise UnusableError("it is the same for every unit")
    if cells.dtype.kind != "f":
        return _category(cells)
    numbers = cells.to_numpy(float)
    if not 1e-100 < np.abs(numbers).max() < LARGEST_VALUE:
        raise UnusableError("its numbers are too large or too small to compute with")
    if np.ptp(numbers) < 1e-12 * np.abs(numbers).max():
        raise UnusableError("it is the same for every unit")
    if _may_be_codes(numbers, events):
        category = _category(cells.map(written))
        return Variable(category.values, category.levels, numbers)
    return Variable(numbers)


def _may_be_codes(numbers: Floats, events: int) -> bool:
    """Zone 2 need not lie between zones 1 and 3. Counts are told apart by their thin tails."""
    values, counts = np.unique(numbers, return_counts=True)
    return bool(
        2 < len(values) <= min(MOST_LEVELS, events / _EVENTS_PER_CODE)
        and (values % 1 == 0).all()
        and counts.min() >= counts.mean() / 10
    )


def _category(text: "pd.Series") -> Variable:
    counts = text.value_counts()
    levels = sorted(map(str, counts.index), key=_natural_order)
    # A rare reference would widen every interval.
    reference = next(level for level in levels if counts[level] >= counts.mean() / 5)
    levels.sort(key=lambda level: level != reference)
    return Variable(pd.Index(levels).get_indexer(pd.Index(text)).astype(float), tuple(levels))


def _natural_order(level: str) -> tuple[bool, list[str]]:
    parts = _DIGITS.split(level.casefold())
    return level in (_OTHER, _MISSING), [p.zfill(18) if p.isdigit() else p for p in parts]
