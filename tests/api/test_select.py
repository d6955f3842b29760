import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from rootward import InputError, select
from tests.support.family import family

BLANKET = {"mother", "father", "son", "daughter", "spouse"}
ROWS = np.arange(2000)


def test_order_and_scale_of_the_columns_do_not_matter():
    source, target = family(), family(seed=1, fixed=["son"])
    source["twin"], target["twin"] = source["mother"], target["mother"]
    scales = pd.Series(10.0 ** np.linspace(-30, 30, source.shape[1]), source.columns)
    other = [((table + 1e6) * scales).iloc[:, ::-1] for table in (source, target)]
    assert select(other[0], "y", k=9) == select(source, "y", k=9)
    assert select(other[0], "y", target=other[1]) == select(source, "y", target=target)


@pytest.mark.parametrize(
    ("name", "cells", "reason"),
    [
        ("flat", 7.5, "constant"),
        ("row", ROWS, "an identifier"),
        ("Host ID", ROWS % 7, "an identifier"),
        ("host", [f"web-{i}" for i in ROWS], "text, not numbers"),
        ("time", 1767225600 + 15 * ROWS, "a time"),
        ("Date", pd.date_range("2026-01-01", periods=len(ROWS)).astype(str), "a time"),
        ("rare", np.where(ROWS < 100, ROWS / 3, np.nan), "more than half of its cells are empty"),
    ],
)
def test_a_column_that_is_no_feature_is_named_and_left_out(name, cells, reason):
    selection = select(family().assign(**{name: cells}), "y", k=20)
    assert selection.left_out == {name: reason}
    assert repr(name) in selection.notes[0]
    assert selection.selected == select(family(), "y", k=20).selected


def test_a_measurement_named_time_is_a_feature():
    assert "time" in select(family().rename(columns={"mother": "time"}), "y", k=4).selected


def test_rows_are_put_in_order_of_time_before_they_are_counted():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(lfilter([1], [1, -0.98], rng.normal(size=(20, 2000))).T).add_prefix("x")
    shuffled = table.assign(time=1767225600 + 15 * ROWS).sample(frac=1, random_state=0)
    selection = select(shuffled, "x0", k=3)
    assert selection.blanket == ()
    assert "count as about" in selection.notes[-1]


def test_collinear_columns_are_named_and_come_last():
    table = family().assign(son_in_ms=lambda t: 1000 * t["son"])
    selection = select(table, "y", k=9)
    assert (set(selection.blanket), selection.selected[-1]) == (BLANKET, "son_in_ms")
    assert "'son_in_ms'" in selection.notes[0]


def test_a_leak_of_the_outcome_is_named():
    selection = select(family().assign(leak=lambda t: 2 * t["y"]), "y", k=2)
    assert selection.blanket == ("leak",)
    assert selection.notes == ("'y' is an exact function of 'leak'.",)


def test_gaps_are_reported_and_change_nothing():
    table = family().mask(np.random.default_rng(0).random((2000, 9)) < 0.05)
    table.iloc[3, 2] = np.inf
    selection = select(table, "y", target=family(seed=1, fixed=["son"]).mask(table.isna()))
    assert (set(selection.blanket), selection.dropped) == (BLANKET, ("son",))
    assert selection.rows == table["y"].count()
    assert "no gap in" in selection.notes[-1]


def test_the_target_may_have_other_columns_in_another_spelling():
    target = family(seed=1).drop(columns=["y", "mother"]).assign(extra="x", son=np.nan)
    selection = select(family(), "y", target=target.rename(columns=str.upper))
    assert selection.left_out.keys() == {"mother", "son"}
    assert set(selection.selected) == {"grandmother", "father", "daughter"}


def test_more_columns_than_rows():
    values = np.random.default_rng(0).normal(size=(60, 3000))
    table = pd.DataFrame(values).add_prefix("x").assign(y=lambda t: t["x7"] + 0.3 * values[::-1, 0])
    assert select(table, "y", k=1).blanket == ("x7",)


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (family(rows=10), {"k": 1}, "'y' has values in 10 rows"),
        (family().assign(y=1), {"k": 1}, "'y' is constant"),
        (family().assign(y="high"), {"k": 1}, "cannot predict 'y': text"),
        (family().rename(columns={"y": "yy"}), {"k": 1}, "did you mean 'yy'"),
        (family().rename(columns={"son": "y"}), {"k": 1}, "several different columns"),
        (family()[["y"]].assign(flat=0), {"k": 1}, "no column that could predict 'y'; 'flat'"),
        (family(), {"k": 0}, "k must be"),
        (family(), {}, "either k"),
        (family(), {"target": family(rows=5)}, "the target: it has 5 rows"),
        (family(), {"target": family().add_prefix("x")}, "none of the features, such as 'dau"),
        ([1, 2], {"k": 1}, "not a list"),
    ],
)
def test_bad_input_is_refused_by_name(table, options, message):
    with pytest.raises(InputError, match=message):
        select(table, "y", **options)
