"""The table that a report carries inside it, and the command that analyses it."""

import base64
import re
import shlex
from dataclasses import dataclass

import numpy as np

from rootward.case import Exhibit
from rootward.publish.pages.table import column_names, table_csv
from rootward.verdict import Verdict

MOST_BYTES = 1_000_000
_MOST_NORMAL_ROWS, _MOST_INCIDENT_ROWS = 1500, 1000


@dataclass(frozen=True)
class Download:
    file_name: str
    url: str
    command: list[str]
    """Its words, each quoted for a shell."""
    series: int
    rows: int
    size: int


def download_of(exhibit: Exhibit, verdict: Verdict) -> Download | None:
    """The rows around the onset, of as many series as fit. None if not even the outcome does."""
    rows = np.flatnonzero(exhibit.normal)
    times = exhibit.times[rows]
    onset = int(np.searchsorted(times, np.inf if verdict.onset is None else verdict.onset))
    rows = rows[max(onset - _MOST_NORMAL_ROWS, 0) : onset + _MOST_INCIDENT_ROWS]
    count = len(exhibit.series)
    while count and len(rows):
        part = Exhibit(
            exhibit.times[rows],
            exhibit.series[:count],
            exhibit.values[:count, rows],
            exhibit.normal[rows],
        )
        table = table_csv(part)
        if len(table) <= MOST_BYTES:
            name = f"incident-{re.sub(r'[^A-Za-z0-9]+', '-', verdict.id)[-60:].strip('-')}.csv"
            url = f"data:text/csv;base64,{base64.b64encode(table).decode()}"
            command = _command(name, part, verdict.onset)
            return Download(name, url, command, count, len(rows), len(table))
        count = int(count * 0.95 * MOST_BYTES / len(table))
    return None


def _command(file_name: str, exhibit: Exhibit, onset: float | None) -> list[str]:
    words = ["rootward", "analyze", file_name, "--outcome", *column_names(exhibit.series[:1])]
    if onset is not None and exhibit.times[0] <= onset <= exhibit.times[-1]:
        words += ["--incident-start", repr(float(onset)).removesuffix(".0")]
    return [shlex.quote(word) for word in words]
