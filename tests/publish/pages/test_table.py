import csv
import io

import numpy as np
import pandas as pd
import pytest

import rootward
from rootward.model.naming import Naming, labels_of
from rootward.model.series import Series
from rootward.publish.pages.download import download_of
from rootward.publish.pages.table import column_names, rounded, table_csv
from rootward.topology.topology import read_together, series_of
from tests.publish.pages.reports import MARKUP, small_report


@pytest.mark.parametrize("start", ["=", "+", "-", "@", "\t=", "\r=", " =", "\uff1d"])
@pytest.mark.parametrize("hostile", ["service", "metric", "both"])
def test_no_cell_is_a_formula(start, hostile):
    text = f"{start}SUM(1,2)"
    service = "db" if hostile == "metric" else text
    metric = "wait" if hostile == "service" else text
    odd = [series_of(name) for name in (f"{service}/{metric}", text, f'{text}{{job="a"}}')]
    table = table_csv(np.zeros(1), column_names(odd), np.ones((3, 1)))
    header = next(csv.reader(io.StringIO(table.decode())))
    assert len(header) == 4
    assert all(cell[0].isalpha() or cell[0] == "{" for cell in header)


@pytest.mark.parametrize("name", ["=cmd|' /C calc'!A0", 'a "b", c\\', "a/b", MARKUP * 45])
def test_an_odd_name_comes_back_whole_even_without_the_context(name, tmp_path):
    report = small_report(cause=name, metric="@disk_wait_seconds")
    (tmp_path / "table.csv").write_bytes(download_of(report).table.content)
    again = rootward.analyze(tmp_path / "table.csv", "web/request_seconds", report.verdict.onset)
    assert again.ranking[0].service == name


def test_columns_are_distinct_and_keep_their_services():
    series = [
        Series("slo:checkout", "web", "request_seconds"),
        series_of('request_seconds{service="web"}'),
        series_of("time"),
        *read_together([labels_of('up{service="x",pod="p-1"}')], Naming()),
    ]
    names = column_names(series)
    assert len({"time", *names}) == 5
    again = [series_of(name) for name in names]
    assert [(one.service, one.pod) for one in again] == [(s.service, s.pod) for s in series]


def test_gaps_are_empty():
    table = table_csv(np.array([0.0, 15, 30]), ["x"], np.array([[1, np.nan, 2.5]]))
    assert table.decode().splitlines() == ['"time","x"', "0,1.0", "15,", "30,2.5"]


@pytest.mark.parametrize(("level", "spread"), [(1e12, 3), (0, 1e-9), (1, 1e-7), (0, 1e200)])
def test_small_changes_survive_rounding(level, spread):
    values = np.random.default_rng(0).normal(level, spread, 200)
    table = table_csv(np.arange(200.0), ["x"], rounded(values, 4)[None])
    assert np.abs(pd.read_csv(io.BytesIO(table))["x"] - values).max() < spread / 1000
