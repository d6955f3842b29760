import csv
import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from msgspec import structs

import rootward
from rootward.model.naming import Naming, labels_of
from rootward.model.report import Report
from rootward.model.series import Series
from rootward.publish.pages import table_csv
from rootward.publish.pages.download import MOST_BYTES, download_of
from rootward.publish.pages.table import calls_csv, column_names
from rootward.simulate.cluster.runs import EXPORTERS
from rootward.topology.topology import read_together, series_of
from tests.publish.pages.reports import MARKUP, shaped, shop_report, small_report, verdict_from
from tests.support.notifying import ranked


def read(table):
    return pd.read_csv(io.BytesIO(table))


def run_command(download, folder):
    for file in filter(None, [download.table, download.calls]):
        (folder / file.name).write_bytes(file.content)
    return verdict_from(" ".join(download.command), folder)


@pytest.mark.process
@pytest.mark.parametrize("scenario", ["slow-disk", "payment-errors", "cache-failure"])
def test_analyze_names_the_same_cause_from_the_download(scenario, tmp_path):
    report = shop_report(scenario, exporters=EXPORTERS)
    again = run_command(download_of(report), tmp_path)
    assert again["status"] == report.verdict.status == "found"
    assert again["ranking"][0]["service"] == report.verdict.ranking[0].service
    assert again["onset"] == report.verdict.onset


def test_the_command_gives_a_start_that_a_search_would_not_find():
    report = shaped(np.ones(100), 90)
    assert download_of(report).command[-2:] == [
        "--incident-start",
        "1767226950",
    ]


@pytest.mark.parametrize(
    "other",
    [{"kind": "node"}, {"kind": "zone"}, {"kind": "traffic"}, {"finding": "noisy_neighbour"}],
)
def test_only_trouble_that_spreads_to_callers_gives_calls(other):
    report = small_report()
    ranking = (
        ranked("x", path=("x", "web"), **other),
        ranked("pg", kind="dependency", path=("pg", "web")),
    )
    download = download_of(
        Report(structs.replace(report.verdict, ranking=ranking), report.chart_data)
    )
    assert download.calls.content == b'"caller","callee"\n"web","pg"\n'


def test_calls_leave_out_formulas():
    assert calls_csv([("web", "=1+1"), ("web", "db")]) == b'"caller","callee"\n"web","db"\n'
    assert calls_csv([("@x", "db")]) == b""


@pytest.mark.parametrize("start", ["=", "+", "-", "@", "\t=", "\r=", " =", "\uff1d"])
@pytest.mark.parametrize("hostile", ["service", "metric", "both"])
def test_no_cell_is_a_formula(start, hostile):
    text = f"{start}SUM(1,2)"
    service = "db" if hostile == "metric" else text
    metric = "wait" if hostile == "service" else text
    report = small_report()
    odd = (series_of(f"{service}/{metric}"), series_of(text))
    table = table_csv(replace(report.chart_data, series=(report.chart_data.series[0], *odd)))
    header = next(csv.reader(io.StringIO(table.decode())))
    assert len(header) == 4
    assert all(cell[0].isalpha() or cell[0] == "{" for cell in header)


@pytest.mark.parametrize("name", ["=cmd|' /C calc'!A0", 'a "b", c\\', "a/b", MARKUP * 45])
def test_an_odd_name_comes_back_whole(name, tmp_path):
    report = small_report(cause=name, metric="@disk_wait_seconds")
    (tmp_path / "table.csv").write_bytes(table_csv(report.chart_data))
    again = rootward.analyze(tmp_path / "table.csv", "web/request_seconds", report.verdict.onset)
    assert again.ranking[0].service == name


def test_columns_are_distinct_and_keep_their_services():
    series = [
        Series("slo:checkout", "web", "request_seconds"),
        series_of('request_seconds{service="web"}'),
        series_of("time"),
        *read_together([labels_of('up{team="pay",service="x",pod="p-1"}')], Naming(["team"])),
    ]
    names = column_names(series)
    assert len({"time", *names}) == 5
    again = [series_of(name) for name in names]
    assert [(one.service, one.pod) for one in again] == [(s.service, s.pod) for s in series]


def test_gaps_are_empty_and_earlier_incidents_are_left_out():
    report = shaped([1, np.nan, 99, np.inf, 2.5], 4, normal=np.array([1, 1, 0, 1, 1], bool))
    rows = table_csv(report.chart_data).decode().splitlines()[1:]
    assert rows == ["1767225600,1.0", "1767225615,", "1767225645,", "1767225660,2.5"]


@pytest.mark.parametrize(("level", "spread"), [(1e12, 3), (0, 1e-9), (1, 1e-7), (0, 1e200)])
def test_small_changes_survive_rounding(level, spread):
    values = np.random.default_rng(0).normal(level, spread, 200)
    again = read(table_csv(shaped(values, 190).chart_data)).iloc[:, 1]
    assert np.abs(again - values).max() < spread / 1000


def test_a_download_is_bounded_and_keeps_the_rows_around_the_onset():
    report = shaped(np.zeros(50_000), 30_000)
    series = tuple(Series(f"s{n}/cpu", f"s{n}", "cpu") for n in range(80))
    values = np.random.default_rng(0).normal(size=(80, 50_000))
    download = download_of(
        Report(report.verdict, replace(report.chart_data, series=series, values=values))
    )
    table = read(download.table.content)
    assert MOST_BYTES / 2 < len(download.table.content) <= MOST_BYTES
    assert table.shape == (download.rows, download.series + 1)
    assert table.columns[1] == "s0/cpu"
    assert (table["time"] < report.verdict.onset).sum() == 1500
    assert (table["time"] >= report.verdict.onset).sum() == 1000


@pytest.mark.process
def test_the_command_runs_in_a_shell_and_does_nothing_else(tmp_path):
    name = "-$(touch a)`touch b`'; touch c #\ntouch d"
    report = small_report(id=f"../{name}")
    outcome = Series("slo:x", name, "request_seconds")
    chart_data = replace(report.chart_data, series=(outcome, *report.chart_data.series[1:]))
    download = download_of(Report(report.verdict, chart_data))
    assert run_command(download, tmp_path)["ranking"][0]["service"] == "db"
    assert [path.name for path in tmp_path.iterdir()] == [download.table.name]
