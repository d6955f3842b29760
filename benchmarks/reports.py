"""How long a report takes, and whether `analyze` gives its verdict again from its downloads.

python -m benchmarks.reports CASES
"""

import argparse
import logging
import shlex
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import rootward
from benchmarks.cases import read_sets
from rootward.baseline.window import Window
from rootward.config.load import config_from
from rootward.diagnose.chart_data import chart_data_of
from rootward.ingest.recording import batched
from rootward.model.report import Report
from rootward.model.verdict import Verdict
from rootward.publish.pages import report_page
from rootward.publish.pages.download import download_of
from rootward.runtime.replay import Replay
from rootward.simulate.cluster import shop
from rootward.simulate.cluster.runs import shop_run
from rootward.topology.topology import series_of


def shop_reports() -> Iterator[Report]:
    """Every verdict of every scenario, as the live engine held it."""
    kafka = {"brokers": ["127.0.0.1:9092"], "topics": ["metrics"], "format": "prometheus-json"}
    for scenario in shop.SCENARIOS:
        replay = Replay(config_from({**shop.CONFIG, "kafka": kafka}))
        for verdict in replay.verdicts(batched(shop_run(scenario, 3).records(), "the shop")):
            yield replay.analyst.reports[verdict.id]


def table_reports(folder: Path) -> Iterator[Report]:
    for cases in read_sets(folder).values():
        for case in cases:
            verdict = rootward.analyze(case.table, case.outcome, case.start, case.graph)
            table = case.table.set_index("time")
            series = [series_of(name) for name in table.columns]
            window = Window.of(table.index.to_numpy(float), series, table.to_numpy(float).T)
            yield Report(verdict, chart_data_of(window, case.outcome, verdict))


def analysed_again(report: Report) -> Verdict:
    download = download_of(report)
    words = shlex.split(" ".join(download.command))
    options = dict(zip(words[3::2], words[4::2], strict=True))
    with tempfile.TemporaryDirectory() as folder:
        for file in filter(None, [download.table, download.calls]):
            Path(folder, file.name).write_bytes(file.content)
        return rootward.analyze(
            Path(folder, download.table.name),
            options["--outcome"],
            options.get("--incident-start"),
            download.calls and Path(folder, download.calls.name),
        )


def answer(verdict: Verdict) -> str | None:
    return verdict.ranking[0].service if verdict.status == "found" else None


def measure(name: str, reports: Iterator[Report]) -> None:
    milliseconds, kilobytes, same = [], [], 0
    for report in reports:
        began = time.process_time()
        kilobytes.append(len(report_page(report).encode()) / 1000)
        milliseconds.append(1000 * (time.process_time() - began))
        same += answer(analysed_again(report)) == answer(report.verdict)
    print(
        f"{name}: the same answer in {same} of {len(kilobytes)}; "
        f"median {np.median(milliseconds):.0f} ms, most {max(milliseconds):.0f} ms; "
        f"median {np.median(kilobytes):.0f} kB, most {max(kilobytes):.0f} kB"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    folder = parser.parse_args().cases
    logging.disable(logging.WARNING)
    measure("The shop", shop_reports())
    measure("Tables", table_reports(folder))
