import re

import numpy as np
import pandas as pd
import pytest

from rootward import root_cause_graph
from rootward.publish.text.survival import survival_text
from rootward.survival.result import Terms
from rootward.survival.wording.headline import headline
from rootward.survival.wording.measures import amount
from rootward.survival.wording.terms import verb
from tests.support.lifetimes import disks, graph_of, lives, makes

PAIR = makes({"a": -1, "b": 0.5}, [150, 150])


def without_ratios(sentence):
    return re.sub(r"[\d.]+ times", "N times", sentence)


@pytest.mark.parametrize(
    ("name", "levels", "worse", "better"),
    [
        ("image", ("hub.io/shop/cart:1", "hub.io/shop/cart:2"), "on cart:2", "on 1"),
        ("image", ("cart:1", "till:1"), "on image till:1", "on image cart:1"),
        ("node", ("node-1", "node-2"), "on node-2", "on node-1"),
        ("shift", ("8:00", "8:30"), "whose shift is 8:30", "those whose shift is 8:00"),
    ],
)
def test_levels_are_named_as_people_say_them(name, levels, worse, better):
    table = PAIR.drop(columns="make").assign(**{name: np.repeat(levels, 150)})
    said = without_ratios(headline(graph_of(table, unit="pod")))
    assert said == f"Pods {worse} fail N times as often as {better}"


def test_a_number_has_its_unit_and_the_direction_that_harms():
    rng = np.random.default_rng(0)
    spread = rng.normal(size=400)
    table = lives({"x": 2**30 + 2**26 * spread / spread.std()}, -spread, rng)
    for name, which in (
        ("container_memory_usage_bytes", "that use 63.9 MiB less memory"),
        ("cache_bytes", "whose cache_bytes is 63.9 MiB lower"),
        ("cache", "whose cache is 67M lower"),
    ):
        said = headline(graph_of(table.rename(columns={"x": name})))
        assert without_ratios(said) == f"Units {which} fail N times as often"


def test_a_root_that_may_be_a_symptom_claims_only_an_upper_end():
    said = headline(graph_of(disks(600)[["aisle", "heat", "age", "failed"]]))
    assert without_ratios(said) == (
        "Units whose aisle is hot may fail up to N times as often as those whose aisle is cold, "
        "probably because their heat is higher"
    )


def test_seven_units_give_the_headline_no_figure():
    graph = graph_of(makes({"acme": -2, "bolt": -2, "proto": 4}, [400, 400, 7]))
    first, second, *_ = survival_text(graph).splitlines()
    assert first == "How often units fail depends on make"
    assert "make is proto may fail more often" in second
    assert "only 7 units" in second


def test_a_level_with_no_failure_gives_no_figure():
    said = headline(graph_of(makes({"a": -20, "b": 0}, [100, 100])))
    assert said == "Units whose make is b fail far more often than those whose make is a"


@pytest.mark.parametrize(
    ("event", "word"),
    [
        ("kube_pod_container_status_restarts_total", "restart"),
        ('last_terminated_reason{reason="OOMKilled"}', "run out of memory"),
        ('last_terminated_reason{reason!="OOMKilled"}', "fail"),
        ("Crashed", "crash"),
        ("event", "fail"),
    ],
)
def test_the_verb_comes_from_the_event(event, word):
    assert verb(Terms(event=event)).present == word


@pytest.mark.parametrize(
    ("header", "cells", "age"),
    [
        ("age", lambda ages: ages, "600"),
        ("duration_days", lambda ages: ages, "600 days"),
        ("Power-on time (h)", lambda ages: ages, "600 hours"),
        ("uptimeSeconds", lambda ages: ages, "10 min"),
        ("age_minutes", lambda ages: ages, "10 h"),
        ("d", lambda ages: ages, "600"),
        ("age", lambda ages: pd.to_timedelta(ages, unit="s"), "10 min"),
        ("age_hours", lambda ages: ages.map("{:.4f} h".format), "10 min"),
    ],
)
def test_ages_have_the_unit_that_the_table_states(header, cells, age):
    table = PAIR.drop(columns="age").assign(**{header: cells(1000 * PAIR.age)})
    assert f"by age {age}.\n" in survival_text(root_cause_graph(table, header, "failed", 600))


@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("cpu_usage_seconds_total", "0.25 cores"),
        ("gc_seconds_total", "250 ms/s"),
        ("request_seconds_count", "0.25/s"),
    ],
)
def test_a_counter_is_written_as_its_rate(name, written):
    assert amount(Terms(rates=(name,)), name, 0.25) == written
