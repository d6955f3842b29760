"""Small tables of lifetimes whose causes are known."""

import numpy as np
import pandas as pd

import rootward


def lives(covariates, log_hazard, rng):
    """Exponential lifetimes, censored at age 2."""
    ages = rng.exponential(size=len(log_hazard)) / np.exp(np.asarray(log_hazard))
    return pd.DataFrame(covariates).assign(age=np.minimum(ages, 2), failed=(ages < 2).astype(int))


def disks(units=400, seed=0):
    """Load and aisle cause heat, heat and make cause failure, and noise is a symptom of heat."""
    rng = np.random.default_rng(seed)
    load, aisle, make = (
        rng.normal(size=units),
        rng.integers(2, size=units),
        rng.integers(3, size=units),
    )
    heat = load + 1.5 * aisle + rng.normal(size=units)
    covariates = {
        "load": load,
        "aisle": np.array(["cold", "hot"])[aisle],
        "heat": heat,
        "make": np.array(["acme", "bolt", "crux"])[make],
        "noise": heat + rng.normal(size=units),
        "weight": rng.normal(size=units),
    }
    return lives(covariates, 0.7 * heat + np.array([0, 1.2, 0])[make] - 1, rng)


def makes(log_hazards, sizes, seed=0):
    """Units that differ only in their make, which is a key of `log_hazards`."""
    make = np.repeat(list(log_hazards), sizes)
    return lives({"make": make}, [log_hazards[one] for one in make], np.random.default_rng(seed))


def entangled(units=1500):
    """Batch and rack both cause failure, and go together: either may lead to the other."""
    rng = np.random.default_rng(0)
    old = rng.integers(2, size=units)
    top = (rng.random(units) < 0.25 + 0.5 * old).astype(int)
    covariates = {"batch": np.array(["new", "old"])[old], "rack": np.array(["low", "top"])[top]}
    return lives(covariates, 1.5 * old + top - 2, rng)


def graph_of(table, **options):
    return rootward.root_cause_graph(table, "age", "failed", **options)


def effect_of(graph, name):
    return next(effect for effect in graph.effects if effect.variable == name)


def edges_of(graph):
    return {f"{e.source}{'>' if e.directed else '-'}{e.target}" for e in graph.edges}
