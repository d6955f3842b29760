import msgspec
import numpy as np
import pandas as pd
import pytest

from rootward import InputError
from rootward.survival.result import RootCauseGraph
from tests.support.lifetimes import disks, effect_of, graph_of

TABLE = disks(300)
ROWS = np.arange(len(TABLE))


@pytest.fixture(scope="module")
def clean():
    return graph_of(TABLE)


def finite(graph):
    """JSON has no NaN, so only a finite result comes back the same."""
    return msgspec.json.decode(graph.to_json(), type=RootCauseGraph) == graph


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"failed": 0}, "'failed': none of the 300 units failed"),
        ({"failed": ROWS < 4}, "'failed': 4 of the 300 .* at least 10"),
        ({"failed": TABLE.failed + 1}, "'failed', row .* is not an event"),
        ({"failed": np.where(ROWS == 7, "maybe", "yes")}, "'failed', row 7: 'maybe'"),
        ({"failed": TABLE.failed.replace(0, np.nan)}, "'failed', row .* is empty"),
        ({"age": TABLE.age.mask(ROWS == 5, -1)}, "'age', row 5: .* negative"),
        ({"age": TABLE.age.mask(ROWS == 5, np.inf)}, "'age', row 5: .* endless"),
        ({"age": TABLE.age.astype(str).mask(ROWS == 5, "long")}, "'age', row 5: 'long'"),
        ({"age": "old"}, "'age' is not durations"),
        ({"age": np.nan}, "every row lacks 'age'"),
        ({"age": 0}, "'age'.* zero"),
    ],
)
def test_bad_lifetimes_name_the_column(change, message):
    with pytest.raises(InputError, match=message):
        graph_of(TABLE.assign(**change))


@pytest.mark.parametrize("at", [0, -1, 3, np.nan])
def test_an_age_outside_the_data_is_refused(at):
    with pytest.raises(InputError, match="longest duration, 2"):
        graph_of(TABLE, at=at)


def test_a_table_with_nothing_to_explain_by():
    with pytest.raises(InputError, match=r"no column is left.*'site'"):
        graph_of(TABLE[["age", "failed"]].assign(site="a"))


@pytest.mark.parametrize(
    "words", [(False, True), ("FALSE", "True"), ("no", " Yes"), ("0,0", "1,0")]
)
def test_spellings_of_the_event(words, clean):
    assert graph_of(TABLE.assign(failed=[words[n] for n in TABLE.failed])) == clean


def test_spellings_of_a_level(clean):
    assert (
        graph_of(TABLE.assign(make=TABLE.make.mask(ROWS % 9 == 0, TABLE.make.str.upper() + ". ")))
        == clean
    )


@pytest.mark.parametrize(
    ("name", "cells", "reason"),
    [
        ("pod", [f"pod-{n}" for n in ROWS], "looks like an id"),
        ("row", ROWS, "looks like an id"),
        ("disk_id", ROWS**2, "looks like an id"),
        ("site", "north", "same for every unit"),
        ("volts", 0.1, "same for every unit"),
        ("spare", np.nan, "300 of its 300 cells are missing"),
        ("spare", TABLE.weight.where(ROWS < 40), "260 of its 300 cells are missing"),
        ("heat_f", (TABLE.heat * 1.8 + 32).round(2), "collinear with 'heat'"),
        ("vendor", TABLE.make + " inc", "just as 'make'"),
        ("hours", TABLE.age * 24, "restates the duration"),
        ("bought", pd.Timestamp("2026-01-01") + pd.to_timedelta(ROWS, "D"), "dates"),
        ("huge", TABLE.weight * 1e200, "too large"),
    ],
)
def test_a_useless_column_is_named_and_changes_nothing(name, cells, reason, clean):
    graph = graph_of(TABLE.assign(**{name: cells}))
    (note,) = graph.notes
    assert repr(name) in note
    assert reason in note
    assert graph.effects == clean.effects


@pytest.mark.parametrize("digits", [2, 15])
def test_a_total_and_its_parts_are_named_and_the_cause_is_kept(digits, clean):
    graph = graph_of(TABLE.assign(fan=(TABLE.heat - TABLE.weight).round(digits)))
    assert graph.direct_causes == clean.direct_causes
    assert graph.notes[0].startswith("'fan', 'heat', 'weight' are collinear")
    assert finite(graph)


def test_rows_with_gaps_are_counted(clean):
    gaps = {"heat": TABLE.heat.mask(ROWS < 10), "make": TABLE.make.mask(ROWS == 20)}
    graph = graph_of(TABLE.assign(**gaps, age=TABLE.age.mask(ROWS == 30)))
    assert graph.notes == (
        "Left out 1 row with no 'age'.",
        "Left out 11 units with gaps in 'heat', 'make'.",
    )
    assert (graph.units, graph.direct_causes) == (288, clean.direct_causes)


def test_a_label_that_is_often_absent_is_a_level():
    graph = graph_of(TABLE.assign(make=TABLE.make.replace("bolt", None)))
    assert (graph.units, effect_of(graph, "make").level) == (300, "(missing)")


def test_nullable_and_categorical_columns(clean):
    assert graph_of(TABLE.convert_dtypes().astype({"make": "category"})) == clean


@pytest.mark.parametrize("model", ["cox", "weibull"])
@pytest.mark.parametrize(
    "cells",
    [
        np.where(TABLE.failed, "v2", "v1"),
        np.where(TABLE.failed, "v1", "v2"),
        TABLE.age < 0.2,
        TABLE.failed * 10 + TABLE.weight,
    ],
)
def test_perfect_separation_is_finite_and_named(cells, model):
    graph = graph_of(TABLE.assign(leak=cells), model=model)
    assert "leak" in graph.direct_causes
    assert finite(graph)
    assert graph.notes[-1].startswith("'leak' separates")


def test_a_level_without_failures_is_named():
    spared = (ROWS % 2 == 0) & (TABLE.failed == 0)
    graph = graph_of(TABLE.assign(make=TABLE.make.mask(spared, "dura")))
    assert finite(graph)
    assert effect_of(graph, "make").levels[-1].interval[1] < 0
    assert effect_of(graph, "heat").log_hazard_ratio == pytest.approx(0.7, abs=0.2)
    assert "No unit failed where 'make' is 'dura'" in graph.notes[0]


@pytest.mark.parametrize("model", ["cox", "weibull"])
def test_zero_and_tied_durations(model, clean):
    graph = graph_of(TABLE.assign(age=(TABLE.age * 5).round()), model=model)
    assert graph.direct_causes == clean.direct_causes


def test_a_wild_value_does_not_hide_a_cause():
    graph = graph_of(TABLE.assign(heat=TABLE.heat.mask(TABLE.age.argmax() == ROWS, 99999)))
    assert graph.direct_causes == ("heat", "make")
    assert "'heat'" in graph.notes[0]


def test_a_covariate_may_be_called_failure():
    graph = graph_of(TABLE.rename(columns={"heat": "failure"}))
    assert (graph.outcome, graph.direct_causes[0]) == ("(failure)", "failure")


def test_too_many_covariates_are_refused():
    wide = pd.DataFrame(np.zeros((300, 201))).join(TABLE[["age", "failed"]])
    with pytest.raises(InputError, match="201 covariates"):
        graph_of(wide)
