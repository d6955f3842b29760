"""Reads a call graph: pairs of caller and callee."""

import os
from collections.abc import Collection, Iterable, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING

from rootward.model.errors import InputError
from rootward.tables.names import folded

if TYPE_CHECKING:
    import pandas as pd

GraphSource = str | os.PathLike[str] | Iterable[tuple[str, str]] | None

_MOST_NAMES_CHECKED = 20
_ENDS = (
    ("caller", "callee"),
    ("client", "server"),
    ("source", "target"),
    ("source", "destination"),
    ("src", "dst"),
    ("from", "to"),
    ("parent", "child"),
)


def read_call_graph(source: GraphSource, encoding: str = "utf-8") -> list[tuple[str, str]]:
    if source is None:
        return []
    if isinstance(source, str | os.PathLike):
        # On first use, so that an agent without a graph runs without pandas.
        from rootward.tables.files import read_table

        table = read_table(Path(source), _is_end, encoding=encoding, as_text=True)
        return _calls_in(table.frame, str(source))
    if hasattr(source, "columns"):
        return _calls_in(source, "the graph")  # type: ignore[arg-type]
    return [_call(pair) for pair in source]


def _call(pair: object) -> tuple[str, str]:
    ends = list(pair) if isinstance(pair, Iterable) and not isinstance(pair, str) else []
    if len(ends) != 2:
        raise InputError(f"the graph must be pairs of caller and callee, but it has {pair!r}")
    return str(ends[0]), str(ends[1])


def _is_end(name: str) -> bool:
    return any(folded(name) in ends for ends in _ENDS)


def _calls_in(frame: "pd.DataFrame", source: str) -> list[tuple[str, str]]:
    names = [folded(str(name)) for name in frame.columns]
    ends = next((ends for ends in _ENDS if {*ends} <= {*names}), None)
    if not ends:
        raise InputError(f"{source} needs a header with the columns caller and callee")
    callers, callees = (
        frame.iloc[:, names.index(end)].astype("str").fillna("").str.strip() for end in ends
    )
    # A row with one end lists a service that calls nothing.
    return [call for call in zip(callers, callees, strict=True) if all(call)]


def named_as(graph: Sequence[tuple[str, str]], services: Collection[str]) -> list[tuple[str, str]]:
    """The graph with its names spelt as the data spells them."""
    spellings = {folded(service): service for service in sorted(services)} if graph else {}

    def spelt(name: str) -> str:
        return name if name in services else spellings.get(folded(name), name)

    return [(spelt(caller), spelt(callee)) for caller, callee in graph]


def mismatches(graph: Sequence[tuple[str, str]], services: set[str]) -> list[str]:
    """Notes on names that look misspelt. A service that merely has no metrics is usual."""
    named = {name for call in graph for name in call}
    notes = [
        f"The graph's {name!r} has no series; did you mean {near[0]!r}?"
        for name in sorted(named - services)[:_MOST_NAMES_CHECKED]
        if (near := get_close_matches(name, services, n=1, cutoff=0.8))
    ]
    if graph and not any(services.issuperset(call) for call in graph):
        notes.append("No call in the graph joins two services of the data.")
    return notes
