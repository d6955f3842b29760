"""Lifetimes with a known graph: covariates from a structural model, then Weibull failures.

The three scenarios follow Table 4.1 of the dissertation in their sizes, kinds of variable, Weibull
shapes and censoring, and its Tables 4.4 to 4.6 in their effects. It does not print the covariates'
distributions, so those are chosen here, and each Weibull scale is solved from the censoring rate.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy.optimize import brentq

from rootward.model.arrays import Floats

Weights = Mapping[str, float | tuple[float, ...]]
"""For each parent a slope, or what each of its levels adds."""


@dataclass(frozen=True)
class Number:
    parents: Weights = field(default_factory=dict)
    noise: float = 1


@dataclass(frozen=True)
class Category:
    """Its levels are equally likely. Those of `B` are `B1`, `B2`, ... or, if ordinal, 1, 2, ..."""

    levels: int
    ordinal: bool = False


@dataclass(frozen=True, kw_only=True)
class Scenario:
    covariates: Mapping[str, Number | Category]
    """Causes before their effects."""
    log_hazard: Weights
    units: int
    shape: float
    study_length: float
    outliving: float
    """The share of units that outlive the study."""
    lost: float
    """The share that is censored at a random point of its life."""
    at: float

    def edges(self, outcome: str) -> set[tuple[str, str]]:
        numbers = {n: c.parents for n, c in self.covariates.items() if isinstance(c, Number)}
        mechanisms = {**numbers, outcome: self.log_hazard}
        return {(parent, name) for name, parents in mechanisms.items() for parent in parents}

    def total_effect(self, name: str, level: int = 1) -> float:
        """On the log hazard, of one more unit or of a level against the first, which is 0."""

        def log_hazard(value: int) -> float:
            values: dict[str, Floats] = {}
            for other, covariate in self.covariates.items():
                parents = covariate.parents if isinstance(covariate, Number) else {}
                values[other] = np.full(1, value) if other == name else _sum(parents, values, 1)
            return float(_sum(self.log_hazard, values, 1)[0])

        return log_hazard(level) - log_hazard(0)


def simulate(scenario: Scenario, seed: int) -> pd.DataFrame:
    """The covariates, `duration` and `event`."""
    rng, units = np.random.default_rng(seed), scenario.units
    values: dict[str, Floats] = {}
    table = pd.DataFrame()
    for name, covariate in scenario.covariates.items():
        if isinstance(covariate, Number):
            noise = rng.normal(0, covariate.noise, units)
            table[name] = values[name] = _sum(covariate.parents, values, units) + noise
        else:
            codes = rng.integers(covariate.levels, size=units)
            values[name] = codes.astype(float)
            table[name] = codes + 1 if covariate.ordinal else [f"{name}{c + 1}" for c in codes]
    lives = _lives(scenario, np.exp(_sum(scenario.log_hazard, values, units)), rng)
    lost = rng.random(units) < scenario.lost
    seen = np.minimum(lives, scenario.study_length)
    return table.assign(
        duration=np.where(lost, rng.uniform(0, seen), seen),
        event=(~lost & (lives <= scenario.study_length)).astype(int),
    )


def _sum(weights: Weights, values: Mapping[str, Floats], units: int) -> Floats:
    total = np.zeros(units)
    for name, weight in weights.items():
        if isinstance(weight, tuple):
            total += np.take(weight, values[name].astype(int))
        else:
            total += weight * values[name]
    return total


def _lives(scenario: Scenario, risks: Floats, rng: np.random.Generator) -> Floats:
    """Inverts the cumulative hazard."""
    log_final_hazard = brentq(
        lambda log: np.exp(-np.exp(log) * risks).mean() - scenario.outliving, -50, 50
    )
    used = rng.exponential(size=len(risks)) / (np.exp(log_final_hazard) * risks)
    return np.asarray(scenario.study_length * used ** (1 / scenario.shape))


SCENARIOS = {
    "drills": Scenario(
        covariates={
            "A": Number(noise=3),
            "B": Number(noise=4),
            "C": Number({"A": -0.5, "B": -0.3}, noise=0.6),
            "D": Category(3),
            "E": Number({"C": 0.8}),
        },
        log_hazard={"C": 0.6, "D": (0, -1.1, -0.5)},
        units=6000,
        shape=2,
        study_length=5000,
        outliving=0.2,
        lost=0.1,
        at=100,
    ),
    "data-centre": Scenario(
        covariates={
            "A": Category(3, ordinal=True),
            "B": Category(3),
            "C": Category(3),
            "D": Number({"A": 2, "B": (0, -0.5, 1.1)}),
            "E": Number({"A": 1, "B": (0, 0.1333, 1.1)}),
            "F": Number({"B": (0, 2, -3)}, noise=2),
            "G": Number({"B": (0, 1, -1), "F": 0.5}),
        },
        log_hazard={"C": (0, -0.07, -0.3), "D": -0.6, "E": -0.75},
        units=50_000,
        shape=0.99,
        study_length=3000,
        outliving=0.955,
        lost=0.001,
        at=365,
    ),
    "warehouse": Scenario(
        covariates={
            "A": Category(2),
            "B": Category(3),
            "C": Number({"A": (0, 1.5)}),
            "D": Category(3, ordinal=True),
            "E": Category(3, ordinal=True),
            "F": Number({"A": (0, -4)}, noise=1.5),
            "G": Number({"B": (0, 1.25, 2.5)}),
            "H": Number({"B": (0, 1, 2)}),
            "Q": Number(),
            "R": Number(),
        },
        log_hazard={"B": (0, -0.5, 0), "D": -0.4, "E": -0.6, "F": -0.6, "G": 0.4},
        units=730,
        shape=3.5,
        study_length=90,
        outliving=0.025,
        lost=0,
        at=30,
    ),
}
