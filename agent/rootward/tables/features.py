"""A table as an outcome and the features that may predict it."""

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rootward.model.arrays import Floats, finite_or_gap
from rootward.model.errors import InputError, suggest
from rootward.tables.cleaning import tidied, with_numbers
from rootward.tables.names import find_name, folded
from rootward.tables.table import Table
from rootward.tables.time_column import is_time_name, split_times
from rootward.tables.timestamps import Calendar

LEAST_ROWS = 20
_ID = re.compile(r"(^|[_./])(id|uuid)$")
_NAMES_IN_A_NOTE = 5


@dataclass(frozen=True)
class Features:
    names: list[str]
    """The outcome, then the features by name, so that the order of the columns can't matter."""
    source: Floats
    """`[variable, row]`, with NaN for gaps."""
    target: Floats | None
    """The same variables in the target table. The outcome's values are not read."""
    left_out: dict[str, str]
    """The other columns, each with the reason."""
    notes: list[str]


def features_of(table: Table, outcome: str, target: Table | None) -> Features:
    table = tidied(table)
    name = _outcome_name(table, outcome)
    table, left_out = _without_times(table, name)
    table = with_numbers(table)
    if name in table.text:
        raise InputError("cannot predict {!r}: {} ({})".format(name, *table.text[name]))
    left_out |= {column: reason for column, (reason, _) in table.text.items()}
    columns = _numbers(table)
    labelled = ~np.isnan(columns[name])
    if not labelled.all():
        columns = {column: values[labelled] for column, values in columns.items()}
        table.notes.append(f"Rows without {name!r} are left out: {(~labelled).sum():,}.")
    measured = columns.pop(name)
    _check_outcome(name, measured)
    left_out |= {column: why for column in columns if (why := _fault(column, columns[column]))}
    usable = sorted(columns.keys() - left_out.keys(), key=lambda column: (folded(column), column))
    if not usable:
        why = "".join(f"; {column!r}: {reason}" for column, reason in list(left_out.items())[:3])
        raise InputError(f"the table has no column that could predict {name!r}{why}")
    there = None
    if target is not None:
        found = _in_target(target, usable, table.notes)
        left_out |= dict.fromkeys(usable, "missing from the target, or with too few numbers there")
        left_out = {column: reason for column, reason in left_out.items() if column not in found}
        usable, rows = list(found), list(found.values())
        there = np.array([np.full(len(rows[0]), np.nan), *rows])
    source = np.array([measured, *(columns[column] for column in usable)])
    return Features([name, *usable], source, there, left_out, [*table.notes, *_noted(left_out)])


def named(names: list[str]) -> str:
    more = len(names) - _NAMES_IN_A_NOTE
    return ", ".join(map(repr, names[:_NAMES_IN_A_NOTE])) + (f" and {more} more" * (more > 0))


def _outcome_name(table: Table, wanted: str) -> str:
    names: list[str] = table.frame.columns.tolist()
    if (at := find_name(wanted.strip(), names)) is None:
        hint = suggest(wanted, names) or f"; there are {named(names)}"
        raise InputError(f"no column is named {wanted!r}{hint}")
    if names[at] in table.repeated:
        raise InputError(f"several different columns are named {wanted!r}; rename the outcome's")
    return names[at]


def _without_times(table: Table, outcome: str) -> tuple[Table, dict[str, str]]:
    """Puts the rows in order of time, since neighbours in time are the ones that are alike."""
    frame = table.frame
    times = [
        name
        for name in frame.columns
        if name != outcome and is_time_name(name) and not _is_measured(frame[name])
    ]
    if times:
        # Times that can't be read, such as days that may be months, leave the file's order.
        with suppress(InputError):
            seconds = split_times(Table(frame[times]), Calendar())[1].seconds
            if len(seconds) == len(frame) and (np.diff(seconds) < 0).any():
                frame = frame.iloc[np.argsort(seconds, kind="stable")]
    rest = Table(frame.drop(columns=times), table.decimal, notes=table.notes)
    return rest, dict.fromkeys(times, "a time")


def _is_measured(cells: "pd.Series") -> bool:
    """A column named `time` or `t` may be a duration or a temperature."""
    values = pd.to_numeric(cells, errors="coerce").dropna()
    if cells.dtype.kind == "M" or len(values) < len(cells) / 2:
        return False
    in_order = values.is_monotonic_increasing or values.is_monotonic_decreasing
    return not (in_order or values.median() >= 1e8)


def _numbers(table: Table) -> dict[str, Floats]:
    frame = table.frame.drop(columns=list(table.text))
    values = finite_or_gap(frame.to_numpy(float, na_value=np.nan).T)
    return dict(zip(frame.columns, values, strict=True))


def _check_outcome(name: str, values: Floats) -> None:
    if len(values) < LEAST_ROWS:
        raise InputError(f"{name!r} has values in {len(values)} rows, and {LEAST_ROWS} are needed")
    if values.min() == values.max():
        raise InputError(f"{name!r} is constant, so there is nothing to predict")


def _fault(name: str, values: Floats) -> str | None:
    seen = values[~np.isnan(values)]
    if 2 * len(seen) < len(values):
        return "more than half of its cells are empty"
    if seen.min() == seen.max():
        return "constant"
    if (seen == np.rint(seen)).all():
        distinct = np.unique(seen)
        numbers_rows = len(distinct) == len(seen) and 2 * np.median(np.diff(distinct)) < 3
        if numbers_rows or _ID.search(folded(name)):
            return "an identifier"
    return None


def _in_target(target: Table, wanted: list[str], notes: list[str]) -> dict[str, Floats]:
    """The wanted columns that the target has values for: no model there can use the others."""
    try:
        target = tidied(target)
        names: list[str] = target.frame.columns.tolist()
        exact, loose = set(names), {folded(name): name for name in names}
        own = {name: name if name in exact else loose.get(folded(name)) for name in wanted}
        shared = [name for name in dict.fromkeys(own.values()) if name]
        if not shared:
            raise InputError(f"it has none of the features, such as {named(wanted)}")
        if doubled := sorted(target.repeated.intersection(shared)):
            raise InputError(f"several different columns are named {doubled[0]!r}")
        if len(target.frame) < LEAST_ROWS:
            raise InputError(f"it has {len(target.frame)} rows, and {LEAST_ROWS} are needed")
        target = with_numbers(Table(target.frame[shared], target.decimal))
        columns = _numbers(target)
        filled = {name for name in columns if (~np.isnan(columns[name])).sum() >= LEAST_ROWS}
        if not filled:
            raise InputError(f"it has too few numbers in {named(shared)}")
    except InputError as error:
        raise InputError(f"the target: {error}") from None
    notes += [f"In the target: {note}" for note in target.notes]
    return {name: columns[column] for name, column in own.items() if column in filled}


def _noted(left_out: dict[str, str]) -> list[str]:
    by_reason = defaultdict(list)
    for name, reason in sorted(left_out.items()):
        by_reason[reason].append(name)
    return [f"Left out {named(names)}: {reason}." for reason, names in by_reason.items()]
