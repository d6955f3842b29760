"""Turns a table of past metrics into a window."""

from datetime import datetime
from pathlib import Path

import numpy as np
import pandas as pd

from rootward.baseline.window import Window
from rootward.errors import InputError
from rootward.ingest.times import unix_seconds
from rootward.naming import Naming


def read_table(path: Path) -> pd.DataFrame:
    try:
        return pd.read_csv(path)
    except ValueError as error:
        raise InputError(f"{path} is not a readable table: {error}") from None


def window_of(table: pd.DataFrame) -> Window:
    if "time" in table.columns:
        table = table.set_index("time")
    elif isinstance(table.index, pd.RangeIndex) and table.index.name != "time":
        raise InputError("the table needs a `time` column or a time index")
    times = np.array([parse_time(cell) for cell in table.index])
    order = np.argsort(times, kind="stable")
    try:
        values = table.to_numpy(float, na_value=np.nan).T[:, order]
    except (ValueError, TypeError) as error:
        raise InputError(f"the table has a value that is not a number: {error}") from None
    values[np.isinf(values)] = np.nan
    naming = Naming()
    return Window.of(times[order], [naming.column(str(name)) for name in table.columns], values)


def parse_time(written: float | str | datetime) -> float:
    """Unix seconds from a Unix or ISO 8601 time; UTC if it has no zone."""
    try:
        if not isinstance(written, datetime) and str(written).replace(".", "", 1).isdigit():
            return unix_seconds(float(written))
        return pd.to_datetime(written, format="ISO8601", utc=True).timestamp()
    except ValueError:
        raise InputError(f"{written!r} is neither a Unix time nor an ISO 8601 time") from None
