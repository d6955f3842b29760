"""One verdict from a table of past metrics."""

from datetime import datetime
from typing import get_args

import msgspec
import pandas as pd

from rootward.analysis import diagnose
from rootward.baseline.window import Window
from rootward.errors import InputError, suggest
from rootward.ingest.call_graph import GraphSource, read_call_graph
from rootward.ingest.table import parse_time, window_of
from rootward.methods import AncestorStep, Method
from rootward.naming import Naming
from rootward.verdict import Verdict


def analyze(
    table: pd.DataFrame,
    outcome: str,
    incident_start: float | str | datetime | None = None,
    graph: GraphSource = None,
    method: Method = "auto",
    *,
    ancestors: AncestorStep = "pairwise",
) -> Verdict:
    """Ranks the services that may have caused the change in the column `outcome`.

    `table` has a `time` column or a time index. Without `incident_start` the onset is searched
    for. `graph` is the path of a `caller,callee` CSV, or such pairs. Bad input raises `InputError`.
    """
    for name, given, allowed in (
        ("method", method, Method),
        ("ancestors", ancestors, AncestorStep),
    ):
        if given not in get_args(allowed):
            raise InputError(f"{name} must be one of {', '.join(get_args(allowed))}, not {given!r}")
    window = window_of(table)
    diagnosis = diagnose(
        window,
        _position(window, outcome),
        start=None if incident_start is None else _start(window, incident_start),
        graph=read_call_graph(graph),
        method=method,
        ancestors=ancestors,
    )
    return Verdict(
        id=f"{outcome}-{int(diagnosis.onset or window.times[-1])}",
        revision=1,
        state="firing",
        slo=outcome,
        **msgspec.structs.asdict(diagnosis),
    )


def _position(window: Window, outcome: str) -> int:
    names = [series.name for series in window.series]
    if (name := Naming().column(outcome).name) not in names:
        raise InputError(f"the table has no column {outcome!r}{suggest(outcome, names)}")
    return names.index(name)


def _start(window: Window, written: float | str | datetime) -> float:
    start, first, last = parse_time(written), window.times[0], window.times[-1]
    if not first <= start <= last:
        start_text, first_text, last_text = (
            f"{pd.Timestamp(time, unit='s'):%Y-%m-%d %H:%M:%S}" for time in (start, first, last)
        )
        raise InputError(
            f"the incident start, {start_text} UTC, is outside the table's times, "
            f"{first_text} to {last_text} UTC"
        )
    return start
