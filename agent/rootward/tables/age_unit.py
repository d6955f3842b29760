"""The unit of a table's ages, where its cells or its header state one."""

import re

from rootward.tables.cleaning import tidied
from rootward.tables.names import unwrapped
from rootward.tables.survival_table import column_named
from rootward.tables.table import Table
from rootward.tables.units import size_in_name, unit_of

_SPELLINGS = {
    "milliseconds": "ms millis milliseconds",
    "seconds": "s sec secs seconds",
    "minutes": "mins minutes",
    "hours": "h hrs hours",
    "days": "d days",
    **{unit: unit for unit in ("weeks", "months", "years", "cycles")},
}


def age_unit_of(table: Table, duration: str) -> str | None:
    frame = tidied(table).frame
    name = column_named(duration, frame.columns.tolist())
    if (cells := frame[name]).dtype.kind == "m":
        return "seconds"
    if cells.dtype.kind not in "fiu":
        written = cells.astype("str").str.extract(r"\d\s*([^\W\d]+)\s*$")[0].dropna().unique()
        if any((unit := unit_of(one)) and unit.base == "s" for one in written):
            # Such cells are converted, whatever else the header says.
            return {1: "seconds", 1e-3: "milliseconds"}.get(size_in_name(name, "s"))
    words = re.findall(r"[^\W\d_]+", unwrapped(name))
    # A lone letter is a unit only after a name, as in `age_h`.
    words = [word for at, word in enumerate(words) if at or len(word) > 1]
    stated = [unit for unit, ways in _SPELLINGS.items() if set(ways.split()).intersection(words)]
    return stated[0] if len(stated) == 1 else None
