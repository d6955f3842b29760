"""The work that the engine hands to the analyst. Nothing in a job changes afterwards."""

from dataclasses import dataclass

import numpy as np

from rootward.baseline.ring import History
from rootward.baseline.window import Window
from rootward.detect.watch import Incident
from rootward.series import Series


@dataclass(frozen=True)
class Scene:
    """The engine's history at one moment."""

    history: History
    series: tuple[Series | None, ...]
    """By position in the history: the outcomes, then the series table."""
    outcomes: int

    def window(self, outcomes: list[int], without: frozenset[int] = frozenset()) -> Window:
        """The given outcomes first, then every series by name, whatever order they arrived in."""
        held = {at: series for at, series in enumerate(self.series) if series}
        others = [at for at in held if at >= self.outcomes and at not in without]
        chosen = [*outcomes, *sorted(others, key=lambda at: held[at].name)]
        positions, times = np.array(chosen), self.history.times
        return Window(
            times,
            [held[at] for at in chosen],
            lambda wanted: self.history.read(positions[wanted]),
            np.ones(len(times), bool),
        )


@dataclass(frozen=True)
class Review:
    incident: Incident
    scene: Scene
    outcome: int
    sources: frozenset[int]
    """The positions of the series that the outcome merely restates."""


@dataclass(frozen=True)
class Resolve:
    incident: Incident
    time: float


@dataclass(frozen=True)
class Refresh:
    """Time to bring the moment matrices up to date."""

    scene: Scene


Job = Review | Resolve | Refresh
