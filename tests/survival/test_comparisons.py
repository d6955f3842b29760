import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter

from tests.support.lifetimes import disks, effect_of, entangled, graph_of, lives, makes


def test_levels_against_the_safest_agree_with_lifelines():
    table = makes({"acme": 0, "bolt": 1, "crux": -1}, [200] * 3)
    [effect] = graph_of(table).effects
    coded = pd.get_dummies(table, dtype=float).drop(columns="make_crux")
    theirs = CoxPHFitter().fit(coded, "age", "failed")
    assert effect.reference == "acme"
    assert [(c.level, c.baseline) for c in effect.comparisons] == [
        ("bolt", "crux"),
        ("acme", "crux"),
    ]
    for ours in effect.comparisons:
        column = f"make_{ours.level}"
        expected = [theirs.params_[column], *theirs.confidence_intervals_.loc[column]]
        found = [ours.total.log_hazard_ratio, *ours.total.interval]
        assert found == pytest.approx(expected, abs=1e-4)


def test_the_luckiest_of_many_equal_levels_is_not_the_baseline():
    levels = {f"m{n}": -1 for n in range(15)} | {"worst": 0.5}
    table = makes(levels, [80, *[60] * 15], seed=1)
    [effect] = graph_of(table).effects
    assert min(level.log_hazard_ratio for level in effect.levels) < -0.1
    assert (effect.comparisons[0].level, effect.comparisons[0].baseline) == ("worst", "m0")
    assert all(one.total.log_hazard_ratio >= 0 for one in effect.comparisons)


def test_a_number_that_protects_is_compared_downwards():
    table = disks(600)
    effect = effect_of(graph_of(table.assign(load=-table.load)), "load")
    [comparison] = effect.comparisons
    assert comparison.change == -effect.step
    expected = -effect.step * effect.log_hazard_ratio
    assert comparison.total.log_hazard_ratio == pytest.approx(expected)
    assert comparison.mediator.variable == "heat"
    assert comparison.mediator.shift == pytest.approx(effect.step, rel=0.15)
    assert comparison.mediator.share == pytest.approx(1, abs=0.2)


def test_a_range_ends_at_the_effects_that_each_direction_gives():
    def batch(*required):
        return effect_of(graph_of(entangled(), required=required), "batch").comparisons[0]

    unknown, leads, follows = batch(), batch(("batch", "rack")), batch(("rack", "batch"))
    assert unknown.most.log_hazard_ratio == pytest.approx(leads.total.log_hazard_ratio)
    assert unknown.least.log_hazard_ratio == pytest.approx(follows.total.log_hazard_ratio)
    assert leads.least == leads.most


def test_a_range_covers_edges_that_point_different_ways():
    rng = np.random.default_rng(0)
    hub = rng.normal(size=1500)
    harm, help_ = hub + rng.normal(size=(2, 1500))
    table = lives({"hub": hub, "harm": harm, "help": help_}, hub + 0.5 * (harm - help_), rng)
    effect = effect_of(graph_of(table), "hub")
    [comparison] = effect.comparisons
    assert effect.if_reversed.log_hazard_ratio == pytest.approx(effect.log_hazard_ratio, abs=0.1)
    assert comparison.least.log_hazard_ratio == pytest.approx(0.5, abs=0.15)
    assert comparison.most.log_hazard_ratio == pytest.approx(1.5, abs=0.15)
