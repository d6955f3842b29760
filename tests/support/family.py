"""An outcome with one relative of every kind."""

import numpy as np
import pandas as pd

CAUSES = {
    "grandmother": {},
    "mother": {"grandmother": 1},
    "father": {},
    "y": {"mother": 1, "father": 0.8},
    "spouse": {},
    "son": {"y": 1, "spouse": 1.5},
    "daughter": {"y": -1},
    "grandchild": {"daughter": 2},
    "stranger": {},
}
NAMES = ["y", *(name for name in CAUSES if name != "y")]


def family(seed=0, rows=2000, fixed=()):
    """The `fixed` variables are held at zero."""
    rng, columns = np.random.default_rng(seed), {}
    for name, causes in CAUSES.items():
        passed_on = sum(weight * columns[cause] for cause, weight in causes.items())
        columns[name] = (rng.normal(3, 1, rows) + passed_on) * (name not in fixed)
    return pd.DataFrame(columns)[NAMES]
