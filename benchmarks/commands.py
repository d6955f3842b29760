"""Each command from the shell, start-up included: `python -m benchmarks.commands`."""

import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.fleet import SETTINGS, STEP, Fleet
from tests.support.agent import ROOTWARD, write_config
from tests.support.processes import program
from tests.support.prometheus import Prometheus
from tests.support.streams import T


def report(title, *arguments, repeats=3):
    walls, usages = [], []
    for _ in range(repeats):
        started = time.perf_counter()
        process = subprocess.Popen([*ROOTWARD, *map(str, arguments)], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        assert process.returncode == 0, title
        walls.append(time.perf_counter() - started)
        usages.append(usage.ru_utime + usage.ru_stime)
    print(f"| {title} | {statistics.median(walls):.2f} | {statistics.median(usages):.2f} |")


def incident_table(series, rows):
    values = np.random.default_rng(0).normal(1, 0.05, (rows, series))
    values[-20:, :2] *= 5
    names = ["web/latency", *(f"s{n // 10}/cpu{n % 10}" for n in range(series - 1))]
    return pd.DataFrame(values, pd.Index(T + STEP * np.arange(rows), name="time"), names)


def analyses(folder):
    for series, rows in ((40, 300), (1000, 1440), (10_000, 1440)):
        incident_table(series, rows).to_csv(folder / "table.csv", float_format="%.5g")
        command = "analyze", folder / "table.csv", "--outcome", "web/latency"
        report(f"`analyze`, {series:,} series by {rows:,} rows", *command)
        if series == 1000:
            report("The same with `--report`", *command, "--report", folder / "report.html")


def replays(folder):
    config = write_config(folder, SETTINGS)
    report("`check`", "check", "--config", config)
    for series in (100, 1000, 10_000):
        fleet = Fleet(series)
        with (folder / "records.jsonl").open("wb") as file:
            for rows, fault in ((190, False), (10, True)):
                file.writelines(record + b"\n" for record in fleet.records(rows, fault))
        command = "replay", folder / "records.jsonl", "--config", config
        report(f"`replay`, {200 * series:,} records of {series:,} series", *command)


def queries(folder):
    table = incident_table(1000, 1440)
    with (folder / "samples").open("w") as file:
        for column, values in table.items():
            service, metric = column.split("/")
            name = f'{metric}{{service="{service}",size="{"small" if service < "s11" else "all"}"}}'
            file.writelines(f"{name} {value:.5g} {at}\n" for at, value in values.items())
        file.write("# EOF\n")
    backfill = [program("promtool"), "tsdb", "create-blocks-from", "openmetrics", "-q"]
    subprocess.run([*backfill, "samples", "prometheus"], cwd=folder, check=True)
    with Prometheus(folder, {}, "--storage.tsdb.retention.time=100y") as server:
        for series, query in ((30, '{size="small"}'), (1000, '{size=~".+"}')):
            command = ["analyze", "--prometheus", server.url, "--query", query, "--outcome"]
            command += ['latency{service="web"}', "--start", T, "--end", table.index[-1]]
            report(f"`analyze --prometheus`, {series:,} series by 1,440 rows", *command)


def tables(folder):
    for rows in (1000, 10_000):
        rng = np.random.default_rng(0)
        table = pd.DataFrame(rng.normal(size=(rows, 10)), columns=[f"x{n}" for n in range(10)])
        table["days"] = rng.weibull(1.5, rows) * np.exp(-table["x0"] - table["x1"])
        table["failed"] = (rng.random(rows) < 0.7).astype(int)
        table.to_csv(path := folder / "units.csv", index=False)
        options = "--duration", "days", "--event", "failed", "--at", "1"
        report(f"`survival`, {rows:,} units by 10 covariates", "survival", path, *options)
        report(f"`select`, {rows:,} rows by 12", "select", path, "--outcome", "days", "--k", "3")


def main():
    print("| Command | Seconds | CPU seconds |\n|---|--:|--:|")
    with tempfile.TemporaryDirectory() as name:
        report("`--help`", "--help", repeats=9)
        report("`demo`", "demo", "--report", Path(name) / "demo.html")
        for trial in (analyses, replays, queries, tables):
            trial(Path(name))


if __name__ == "__main__":
    main()
