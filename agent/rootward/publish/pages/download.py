"""The files that a report carries inside it, and the command that analyses them."""

import base64
import re
import shlex
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from rootward.baseline.window import Window
from rootward.detect.onset import find_onset
from rootward.model.report import ChartData, Report
from rootward.model.verdict import RankedService, Verdict
from rootward.publish.pages.table import calls_csv, column_names, table_csv

MOST_BYTES = 1_000_000
_MOST_CALLS_BYTES = 50_000
_MOST_NORMAL_ROWS, _MOST_INCIDENT_ROWS = 1500, 1000


@dataclass(frozen=True)
class File:
    name: str
    content: bytes

    @property
    def url(self) -> str:
        return f"data:text/csv;base64,{base64.b64encode(self.content).decode()}"


@dataclass(frozen=True)
class Download:
    table: File
    series: int
    rows: int
    calls: File | None
    """The links on the verdict's paths. Without them a caller and its callee can look alike."""
    command: list[str]
    """Its words, each quoted for a shell."""


def download_of(report: Report) -> Download | None:
    """None if not even the outcome fits."""
    chart_data, verdict = report.chart_data, report.verdict
    if not (chart_data and (fitted := _fitted(chart_data, verdict.onset))):
        return None
    part, content = fitted
    stem = f"incident-{re.sub(r'[^A-Za-z0-9]+', '-', verdict.id)[-60:].strip('-')}"
    table, calls = File(f"{stem}.csv", content), _calls(f"{stem}-calls.csv", verdict)
    words = ["rootward", "analyze", table.name, "--outcome", *column_names(part.series[:1])]
    if _needs_start(part, verdict):
        words += ["--incident-start", str(verdict.onset).removesuffix(".0")]
    if calls:
        words += ["--graph", calls.name]
    return Download(table, len(part.series), len(part.times), calls, [*map(shlex.quote, words)])


def _fitted(chart_data: ChartData, onset: float | None) -> tuple[ChartData, bytes] | None:
    """The rows around the onset, of as many series as fit."""
    rows = np.flatnonzero(chart_data.normal)
    first = int(np.searchsorted(chart_data.times[rows], np.inf if onset is None else onset))
    rows = rows[max(first - _MOST_NORMAL_ROWS, 0) : first + _MOST_INCIDENT_ROWS]
    times, normal, count = chart_data.times[rows], chart_data.normal[rows], len(chart_data.series)
    while count and len(rows):
        part = ChartData(times, chart_data.series[:count], chart_data.values[:count, rows], normal)
        if len(content := table_csv(part)) <= MOST_BYTES:
            return part, content
        count = int(count * 0.95 * MOST_BYTES / len(content))
    return None


def _calls(name: str, verdict: Verdict) -> File | None:
    steps = {
        step
        for entry in filter(_spreads_by_calls, verdict.ranking)
        for step in pairwise(entry.path)
    }
    content = calls_csv(sorted((caller, callee) for callee, caller in steps))
    return File(name, content) if content and len(content) <= _MOST_CALLS_BYTES else None


def _spreads_by_calls(entry: RankedService) -> bool:
    """A node, zone or neighbour harms what shares a machine, and traffic flows the other way."""
    return entry.kind in ("service", "dependency") and entry.finding != "noisy_neighbour"


def _needs_start(chart_data: ChartData, verdict: Verdict) -> bool:
    """The agent searches for the onset, and a given start is analysed a little differently.

    So the command for a live verdict gives one only if a search of the table would miss it.
    """
    times, onset = chart_data.times, verdict.onset
    if onset is None or not times[0] <= onset <= times[-1]:
        return False
    if verdict.alerted is None:
        return True
    row = find_onset(Window.of(times, chart_data.series, chart_data.values), 0, None)
    return row is None or bool(times[row] != onset)
