"""How large a table may be."""

from rootward.model.errors import InputError

MOST_BYTES = 512 * 1024 * 1024
MOST_CELLS = 50_000_000
MOST_COLUMNS = 150_000


def check_size(rows: int, columns: int) -> None:
    if columns > MOST_COLUMNS:
        raise InputError(
            f"{columns:,} columns or series are more than the {MOST_COLUMNS:,} allowed"
        )
    if rows * columns > MOST_CELLS:
        raise InputError(
            f"{rows:,} rows by {columns:,} columns or series are more than the {MOST_CELLS:,} "
            "cells allowed; take a shorter range, a longer step or fewer series"
        )
