"""What one analysis was given, in a form that can be kept and analysed again."""

from dataclasses import dataclass

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from rootward.model.arrays import Floats, Ints, Mask
from rootward.model.methods import AncestorStep, Method
from rootward.model.series import Series
from rootward.model.verdict import Rollout


class Question(Struct, frozen=True):
    outcome: str
    start: float | None = None
    """The incident runs from here to the last row. Without it the onset is searched for."""
    method: Method = "auto"
    ancestors: AncestorStep | None = None
    """By default the method's own."""


class Lag(Struct, frozen=True):
    """Of a service whose samples are late, seldom or out of step. All in seconds."""

    heard: float
    """The time of its latest sample."""
    interval: float
    margin: float
    """The rows this close to the onset may lie on either side of it."""
    sure_until: float
    """The last time for which its samples are sure to be in."""
    is_due: bool
    """Too little of it has come since the onset for a change to show."""


class Sampling(Struct, frozen=True):
    """How a stream's samples had arrived by the time of an analysis."""

    lead_in: float
    """For how long an outcome that is seldom sampled may have been bad unseen."""
    clocks_changed: bool
    lags: dict[str, Lag]
    next_due: dict[str, float]
    """When each service's next sample is expected, unless its producer said that one is over."""


class Context(Struct, frozen=True, omit_defaults=True):
    """What is known beside the series and their values."""

    alert: float | None = None
    """When a detector fired. The onset is searched for back from it."""
    calls: list[tuple[str, str]] = []
    """Callers and callees."""
    rollouts: dict[str, list[Rollout]] = {}
    """By service, each version that appeared. Those that its labels state best come first."""
    sampling: Sampling | None = None


@dataclass(frozen=True, eq=False)
class Extract:
    """The series as they were compared: all of them, or as many as there is room for."""

    question: Question
    context: Context
    times: Floats
    normal: Mask
    """False for the rows of earlier incidents."""
    series: tuple[Series, ...]
    """In the order that the analysis had, which settles its ties."""
    totals: int
    """How many of the last series are sums of request rates, which stand in for those left out."""
    priority: Ints
    """The positions in `series`, from the outcome's to that of the one that matters least."""
    levels: Floats
    differences: NDArray[np.floating]
    """`[series, row]` from the levels, with NaN for gaps."""
    whole: tuple[int, int] | None
    """How many series and rows the analysis had, if that was recorded."""

    def values(self, series: Ints) -> Floats:
        return self.differences[series].astype(np.float64) + self.levels[series, None]
