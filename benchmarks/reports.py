"""Whether a report's files and command give its verdict again, and what the page costs.

python -m benchmarks.reports CASES [shop] [clusters] [disorder] [tables] [searched] [paper]
"""

import argparse
import contextlib
import io
import json
import logging
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.cluster import FIRST_SEED
from benchmarks.markdown import print_table
from rootward.ingest.recording import batched
from rootward.model.report import Report
from rootward.model.verdict import Verdict
from rootward.publish.pages import report_page
from rootward.runtime.replay import Replay
from rootward.simulate.cluster.random_faults import FAULTS
from rootward.simulate.cluster.runs import random_run, shop_run
from rootward.simulate.cluster.shop import SCENARIOS
from tests.support.cluster import replay_of
from tests.support.downloads import AGREES, analysed_again, answer, printed_verdict
from tests.support.streams import config
from tests.support.unruly import arrivals, drawn

COLUMNS = (
    "Reports",
    "Same status and first entry",
    "Same finding too",
    "Same units too",
    "Page says truly",
    "Page, MB",
    "First render, ms",
    "Later, ms",
)


class Row(NamedTuple):
    agreement: tuple[bool, ...]
    megabytes: float
    first: float
    later: float


def revisions(replay: Replay, records: Iterable[bytes] = ()) -> Iterator[Report]:
    """Every verdict, as the engine held it."""
    for verdict in replay.verdicts(batched(records, "the run")):
        yield replay.analyst.reports[verdict.id]


def shop(_cases: Path) -> Iterator[Report]:
    for scenario in SCENARIOS:
        yield from revisions(replay_of(shop_run(scenario, 3)))


def clusters(_cases: Path) -> Iterator[Report]:
    """Too large for a page, so every download is an extract."""
    for number, fault in enumerate(FAULTS):
        run = random_run(fault, FIRST_SEED + number, size=(25, 60)[number % 2])
        yield from (one for one in revisions(replay_of(run)) if one.verdict.state == "firing")


def disorder(_cases: Path) -> Iterator[Report]:
    """Samples that are late, seldom or stamped by a wrong clock."""
    for seed in range(40):
        records = [raw for row in arrivals(**drawn(seed)) for raw in row]
        yield from revisions(Replay(config()), records)


def tables(cases: Path, *options: str, start: bool = True) -> Iterator[Report]:
    """As `analyze --report` makes them."""
    for labels in sorted(cases.glob("*/*/case.json")):
        known, graph = json.loads(labels.read_text()), labels.parent.parent / "graph.csv"
        words = ["analyze", labels.with_name("metrics.csv.gz"), "--outcome", known["outcome"]]
        words += ["--incident-start", known["incident_start"]] * start
        words += ["--graph", graph] * graph.exists()
        with (
            tempfile.TemporaryDirectory() as folder,
            patch("rootward.publish.pages.report_page", return_value="") as page,
        ):
            printed_verdict([*words, *options, "--report", Path(folder, "report.html")])
        yield page.call_args.args[0]


def _findings(verdict: Verdict) -> list[str]:
    return [entry.finding for entry in verdict.ranking[:1]]


def _has_same_units(verdict: Verdict, again: Verdict) -> bool:
    """In every series that both cite, with the outcome always among them."""
    cited = (
        [one.outcome, *(found for entry in one.ranking for found in entry.evidence)]
        for one in (verdict, again)
    )
    first, second = ({e.name: (e.unit, e.per_second) for e in own if e} for own in cited)
    names = first.keys() & second.keys() | {one.name for one in [verdict.outcome] if one}
    return all(first[name] == second.get(name) for name in names)


def measured(report: Report) -> Row:
    began = time.process_time()
    report_page(report)
    between = time.process_time()
    page = report_page(report)
    milliseconds = 1000 * (between - began), 1000 * (time.process_time() - between)
    verdict, again = report.verdict, analysed_again(page)
    same = answer(again) == answer(verdict)
    finding = same and _findings(again) == _findings(verdict)
    units = finding and _has_same_units(verdict, again)
    agreement = same, finding, units, (AGREES in page) == finding
    return Row(agreement, len(page.encode()) / 1e6, *milliseconds)


def summary(rows: list[Row]) -> list[str]:
    """Sizes and times as the median and the most."""
    agreement, *costs = zip(*rows, strict=True)
    spans = (
        f"{np.median(own):,.{digits}f} / {max(own):,.{digits}f}"
        for own, digits in zip(costs, (1, 0, 0), strict=True)
    )
    return [*map(str, [len(rows), *np.sum(agreement, axis=0)]), *spans]


def main() -> None:
    parts: dict[str, Callable[[Path], Iterator[Report]]] = {
        "shop": shop,
        "clusters": clusters,
        "disorder": disorder,
        "tables": tables,
        "searched": partial(tables, start=False),
        "paper": lambda cases: tables(cases, "--method", "crrc-paper"),
    }
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cases", type=Path)
    parser.add_argument("parts", nargs="*", help=f"{', '.join(parts)}; all by default")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    logging.disable(logging.WARNING)
    rows = {}
    for name in arguments.parts or parts:
        with threadpool_limits(1), contextlib.redirect_stderr(io.StringIO()):
            rows[name] = summary([*map(measured, parts[name](arguments.cases.resolve()))])
    print_table("Verdicts", COLUMNS, rows)


if __name__ == "__main__":
    main()
