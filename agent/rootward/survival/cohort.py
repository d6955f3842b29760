"""Units with complete covariates, in the form that models take."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rootward.model.arrays import Floats, Mask
from rootward.survival.risk_sets import RiskSets

NOTHING_LEFT = 1e-8
"""The share of a column's variance below which other columns are said to fix it."""


@dataclass(frozen=True)
class Variable:
    values: Floats
    """Numbers, or for a category the positions in `levels`."""
    levels: tuple[str, ...] = ()
    """The first is the reference."""
    numbers: Floats | None = None
    """The values of a column of few whole numbers, which may be codes or a quantity."""

    @cached_property
    def _raw(self) -> Floats:
        if self.levels:
            return np.equal.outer(self.values, np.arange(1, len(self.levels))).astype(float)
        return self.values[:, None]

    @cached_property
    def scale(self) -> Floats:
        return np.asarray(self._raw.std(axis=0))

    @cached_property
    def columns(self) -> Floats:
        """One for a number, or for each level but the first; centred and divided by `scale`."""
        return np.asarray((self._raw - self._raw.mean(axis=0)) / self.scale)

    @cached_property
    def is_discrete(self) -> bool:
        return bool(self.levels) or len(np.unique(self.values)) == 2

    @property
    def labels(self) -> tuple[str | None, ...]:
        """Of the reference and of each column. A flag reads as a category; other numbers don't."""
        is_flag = self.is_discrete and self.values.min() == 0 and self.values.max() == 1
        return self.levels or (("0", "1") if is_flag else (None, None))

    @property
    def step(self) -> float:
        """A change of a size that occurs in the data."""
        if self.levels or self.numbers is not None:
            return 1
        return float(np.ptp(self.values) if self.is_discrete else f"{self.scale[0]:.2g}")


@dataclass(frozen=True)
class CodedCohort:
    durations: Floats
    events: Mask
    variables: dict[str, Variable]
    """In order of name, so that nothing depends on the order of a table's columns."""
    entries: Floats
    """The age at which each unit came under observation."""

    @cached_property
    def risk_sets(self) -> RiskSets:
        return RiskSets(self.entries, self.durations, self.events)

    def design(self, names: Iterable[str]) -> Floats:
        blocks = [self.variables[name].columns for name in names]
        return np.hstack([np.empty((len(self.events), 0)), *blocks])

    def spans(self, names: Iterable[str]) -> dict[str, slice]:
        """Where each variable is in `design(names)`."""
        spans, start = {}, 0
        for name in names:
            spans[name] = slice(start, start := start + len(self.variables[name].scale))
        return spans


def is_rare(units: int, among: int) -> bool:
    """Whether a group is too small to set a headline or an axis."""
    return bool(units < np.clip(among / 20, 10, 30))


def independent_columns(design: Floats, least: float = NOTHING_LEFT) -> Mask:
    """The standardised columns that earlier ones don't fix."""
    left = design.T @ design / len(design)
    kept = np.zeros(len(left), bool)
    for at in range(len(left)):
        if left[at, at] > least:
            kept[at] = True
            left = left - np.outer(left[at], left[at]) / left[at, at]
    return kept
