import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter, KaplanMeierFitter, WeibullAFTFitter

from tests.support.lifetimes import disks, effect_of, graph_of, lives


def coded(table):
    return pd.get_dummies(table, drop_first=True, dtype=float)


def test_cox_figures_agree_with_lifelines():
    table = disks().round({"age": 2})
    graph = graph_of(table)
    everything = CoxPHFitter().fit(coded(table), "age", "failed")
    causes = CoxPHFitter().fit(coded(table[["heat", "make", "age", "failed"]]), "age", "failed")
    for name, column in (("heat", "heat"), ("make", "make_bolt")):
        effect = effect_of(graph, name)
        for ours, theirs in ((effect.all_covariates, everything), (effect, causes)):
            expected = [theirs.params_[column], *theirs.confidence_intervals_.loc[column]]
            assert [ours.log_hazard_ratio, *ours.interval] == pytest.approx(expected, abs=1e-4)


def test_weibull_figures_are_hazard_ratios():
    table = disks()
    theirs = WeibullAFTFitter().fit(coded(table), "age", "failed").params_
    ours = effect_of(graph_of(table, model="weibull"), "heat").all_covariates
    expected = -theirs["lambda_", "heat"] * np.exp(theirs["rho_", "Intercept"])
    assert ours.log_hazard_ratio == pytest.approx(expected, abs=1e-3)
    assert ours.interval == pytest.approx(
        effect_of(graph_of(table), "heat").all_covariates.interval, abs=0.03
    )


def test_a_mediated_effect_is_not_shrunk():
    table = disks(1500)
    effect = effect_of(graph_of(table), "aisle")
    assert (effect.through, effect.adjusted_for) == (("heat",), ("load", "make"))
    assert effect.interval[0] < 1.5 * 0.7 < effect.interval[1]
    assert abs(effect.all_covariates.log_hazard_ratio) < 0.2
    without = coded(table[["aisle", "load", "make", "age", "failed"]])
    shrunk = CoxPHFitter().fit(without, "age", "failed").params_["aisle_hot"]
    assert shrunk < 0.9 * effect.log_hazard_ratio


def test_a_confounder_is_adjusted_for():
    rng = np.random.default_rng(0)
    site, own = rng.normal(size=(2, 800))
    load = site + own + rng.normal(size=800)
    graph = graph_of(lives({"site": site, "own": own, "load": load}, site + 0.4 * load, rng))
    assert "site" in effect_of(graph, "load").adjusted_for
    assert effect_of(graph, "load").log_hazard_ratio == pytest.approx(0.4, abs=0.1)
    assert effect_of(graph, "site").log_hazard_ratio == pytest.approx(1.4, abs=0.2)


def test_whole_numbers_on_a_line_get_a_slope():
    rng = np.random.default_rng(0)
    cores = rng.choice([2, 4, 8], 500)
    effect = graph_of(lives({"cores": cores}, 0.3 * cores - 1.5, rng)).effects[0]
    assert effect.levels == ()
    assert effect.log_hazard_ratio == pytest.approx(0.3, abs=0.06)


def test_curves_agree_with_lifelines():
    table = disks()
    graph = graph_of(table, at=0.5)
    worst = graph.curves["make"][0]
    group = table[table.make == "bolt"]
    fitted = KaplanMeierFitter().fit(group.age, group.failed)
    assert (worst.label, worst.units) == ("bolt", len(group))
    assert worst.failed_by == pytest.approx(1 - fitted.predict(0.5))
    assert worst.survival == pytest.approx(fitted.predict(graph.times).tolist(), abs=1e-5)
    assert sum(curve.units for curve in graph.curves["heat"]) == len(table)


def test_a_ratio_that_changes_with_age_is_flagged():
    rng = np.random.default_rng(0)
    fragile, heat = rng.integers(2, size=800), rng.normal(size=800)
    ages = (rng.exponential(size=800) / np.exp(heat + fragile)) ** np.where(fragile, 2, 1)
    graph = graph_of(pd.DataFrame({"fragile": fragile, "heat": heat, "age": ages, "failed": 1}))
    checks = {check.variable: check.proportional for check in graph.proportional_hazards}
    assert checks == {"fragile": False, "heat": True}
