"""The work that the engine hands to the analyst. Nothing in a job changes afterwards."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from rootward.baseline.ring import History
from rootward.baseline.timing import Timing
from rootward.baseline.window import Window
from rootward.detect.watch import Incident
from rootward.model.arrays import Floats, Ints
from rootward.model.series import Series


@dataclass(frozen=True)
class ScopeView:
    """One scope's history at one moment."""

    scope: str | None
    history: History
    series: Mapping[int, Series]
    """By position in the history."""
    outcomes: Sequence[tuple[Series, History]]
    baseline_seconds: float

    def window(self) -> Window:
        """The outcomes first, then every series by name, whatever order they arrived in."""
        chosen = sorted(self.series, key=lambda at: self.series[at].name)
        times, count = self.history.times, len(self.outcomes)
        positions = np.array([0] * count + chosen, np.intp)
        outcomes = np.full((count, len(times)), np.nan)
        for line, (_, past) in zip(outcomes, self.outcomes, strict=True):
            values = past.until(times[-1]).read(np.array([0]))[0] if len(times) else line
            line[max(len(times) - len(values), 0) :] = values[-len(times) :]

        def read(wanted: Ints) -> Floats:
            values = self.history.read(positions[wanted])
            values[wanted < count] = outcomes[wanted[wanted < count]]
            return values

        series = [*(outcome for outcome, _ in self.outcomes), *(self.series[at] for at in chosen)]
        return Window(times, series, read, np.ones(len(times), bool))


@dataclass(frozen=True)
class Review:
    """Analyse the view's one outcome."""

    incident: Incident
    view: ScopeView
    timing: Timing
    sources: Ints
    """The positions of the series that the outcome is made of."""


@dataclass(frozen=True)
class Recheck:
    """Look for a second outage, and carry out the review only if there may be one."""

    review: Review


@dataclass(frozen=True)
class Follow:
    """The outcome is well though the alert goes on, so only bring the report up to date."""

    incident: Incident
    view: ScopeView


@dataclass(frozen=True)
class Amend:
    """The incident's outside alerts have changed."""

    incident: Incident


@dataclass(frozen=True)
class Resolve:
    incident: Incident
    time: float
    view: ScopeView | None = None
    """None if its SLO is gone."""


@dataclass(frozen=True)
class Refresh:
    """Bring the moment matrices of these scopes up to date, and drop those of any other."""

    views: Sequence[ScopeView]


Job = Review | Recheck | Follow | Amend | Resolve | Refresh
