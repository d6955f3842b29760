import numpy as np
import pandas as pd
import pytest

from rootward.api.analyze import explain, inputs_of
from rootward.model.extract import Question
from rootward.model.naming import Naming
from rootward.tables.loading import metrics_of
from rootward.tables.table import Table
from rootward.tables.timestamps import Calendar

ROWS = 200
ROW = np.arange(ROWS)
TIMES = 1767225600 + 15 * ROW


def totals(seed=0, offset=0):
    return np.random.default_rng(seed).poisson(50, 15 * ROWS).cumsum()[offset::15].astype(float)


def pair(label, first, second, name="hits_total"):
    return {f'{name}{{job="web",{label}="{n}"}}': own for n, own in enumerate((first, second))}


@pytest.mark.parametrize("label", ["prometheus_replica", "replica"])
@pytest.mark.parametrize("trouble", ["none", "gap", "repeats"])
def test_a_pair_is_one_series_whichever_replica_is_away(read, label, trouble):
    first, second = totals(offset=3), totals(offset=11)
    if trouble != "none":
        first[50:60] = np.nan if trouble == "gap" else first[49]
        second[120:150] = np.nan
    heat = np.random.default_rng(0).random((2, ROWS))
    columns = pair(label, first, second) | pair(label, *heat, "heat")
    found = read(pd.DataFrame({"time": TIMES, **columns}))
    assert list(found.values) == ['hits_total{job="web"}', 'heat{job="web"}']
    np.testing.assert_allclose(found.values['hits_total{job="web"}'][1:], 50, rtol=0.15)
    assert "read once: 2" in found.notes


def test_a_long_table_has_each_replicas_own_times(read):
    rows = [
        {"time": time + offset, "metric": "hits_total", "replica": name, "job": "web", "value": one}
        for name, offset in (("a", 3), ("b", 11))
        for time, one in zip(TIMES, totals(offset=offset), strict=True)
    ]
    [values] = read(pd.DataFrame(rows)).values.values()
    np.testing.assert_allclose(values[2:], 50, rtol=0.15)


@pytest.mark.parametrize("seed", range(1, 6))
def test_an_applications_own_replicas_stay_apart_however_alike_their_load(read, seed):
    columns = pair("replica", totals(), totals(seed)) | pair("replica", *np.ones((2, ROWS)), "up")
    assert list(read(pd.DataFrame({"time": TIMES, **columns})).values) == list(columns)


@pytest.mark.parametrize("matchers", ['job="web"', '__replica__="1",job="web"', 'replica="1"'])
def test_the_outcome_may_name_a_replica_or_none(matchers):
    wait = np.random.default_rng(0).normal(1, 0.01, ROWS) + (ROW >= 160)
    label = "__replica__" if "__" in matchers else "replica"
    frame = pd.DataFrame({"time": TIMES, **pair(label, wait, wait, "wait_seconds")})
    loaded = metrics_of(Table(frame), Calendar(), Naming())
    outcome = loaded.as_held(f"wait_seconds{{{matchers}}}")
    verdict = explain(inputs_of(loaded, Question(outcome, TIMES[160]), []), Calendar()).diagnosis
    assert verdict.outcome.after == pytest.approx(2, rel=0.05)
