from dataclasses import replace

import pandas as pd
import pytest
from lifelines import WeibullAFTFitter

from rootward.simulate.lifetimes import SCENARIOS, Category, simulate


@pytest.mark.parametrize(
    ("name", "units", "edges", "kinds", "censored"),
    [
        ("drills", 6000, 5, (1, 4), 0.28),
        ("data-centre", 50_000, 10, (3, 4), 0.955),
        ("warehouse", 730, 9, (4, 6), 0.025),
    ],
)
def test_scenarios_match_the_dissertation(name, units, edges, kinds, censored):
    scenario = SCENARIOS[name]
    table = simulate(scenario, seed=0)
    discrete = sum(isinstance(one, Category) for one in scenario.covariates.values())
    assert (len(table), len(scenario.edges("Y"))) == (units, edges)
    assert (discrete, table.shape[1] - 2 - discrete) == kinds
    assert 1 - table.event.mean() == pytest.approx(censored, abs=0.012)
    assert table.duration.max() == scenario.study_length
    assert table.equals(simulate(scenario, seed=0))


@pytest.mark.parametrize(
    ("name", "cause", "level", "printed"),
    [
        ("drills", "A", 1, -0.3),
        ("drills", "B", 1, -0.18),
        ("data-centre", "A", 1, -1.95),
        ("data-centre", "B", 1, 0.2),
        ("data-centre", "B", 2, -1.485),
        ("warehouse", "A", 1, 2.4),
        ("warehouse", "B", 1, 0),
        ("warehouse", "B", 2, 1),
    ],
)
def test_total_effects_match_the_dissertation(name, cause, level, printed):
    assert SCENARIOS[name].total_effect(cause, level) == pytest.approx(printed, abs=1e-3)


def test_lifetimes_are_weibull_with_the_stated_ratios():
    table = simulate(replace(SCENARIOS["drills"], lost=0), seed=0)[["C", "D", "duration", "event"]]
    fitted = WeibullAFTFitter().fit(pd.get_dummies(table, drop_first=True), "duration", "event")
    shape = fitted.summary["exp(coef)"]["rho_", "Intercept"]
    assert shape == pytest.approx(2, abs=0.07)
    ratios = -shape * fitted.params_["lambda_"][["C", "D_D2", "D_D3"]]
    assert ratios.tolist() == pytest.approx([0.6, -1.1, -0.5], abs=0.08)
