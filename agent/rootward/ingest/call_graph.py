"""Reads a call graph: pairs of caller and callee."""

import os
from collections.abc import Iterable

from rootward.errors import InputError

GraphSource = str | os.PathLike[str] | Iterable[tuple[str, str]] | None


def read_call_graph(source: GraphSource) -> list[tuple[str, str]]:
    if source is None:
        return []
    if not isinstance(source, str | os.PathLike):
        return [(str(caller), str(callee)) for caller, callee in source]
    import pandas as pd

    table = pd.read_csv(source, dtype=str, keep_default_na=False)
    table.columns = table.columns.str.strip().str.lower()
    if not {"caller", "callee"} <= set(table.columns):
        raise InputError(f"{source} needs the columns caller and callee")
    return list(zip(table["caller"].str.strip(), table["callee"].str.strip(), strict=True))
