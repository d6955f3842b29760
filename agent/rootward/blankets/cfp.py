"""Causal feature prioritisation: parents and children, then spouses, then by correlation."""

from numbers import Integral

import numpy as np

from rootward.blankets.blanket import Blanket
from rootward.model.arrays import Ints
from rootward.model.errors import InputError


def check_count(k: object) -> None:
    if not isinstance(k, Integral) or int(k) < 1:
        raise InputError(f"k must be a whole number from 1 up, not {k!r}")


def prioritised(blanket: Blanket, candidates: Ints) -> Ints:
    """The candidates, best first. Last come those that only repeat the blanket, or are constant."""
    tier = np.where(blanket.sample.determined_by(blanket.members), 3, 2)
    tier[list(blanket.members)] = 1
    tier[list(blanket.neighbours)] = 0
    strength = np.abs(blanket.sample.correlations(blanket.outcome)).round(9)
    return candidates[np.lexsort((-strength[candidates], tier[candidates]))]
