"""The baseline and the incident of a window, read a few series at a time."""

from dataclasses import dataclass, replace

import numpy as np

from rootward.baseline.window import Window
from rootward.model.arrays import Floats, Ints, finite_or_gap

LEAD_ROWS = 1


@dataclass(frozen=True)
class Split:
    window: Window
    baseline: Ints
    incident: Ints

    @classmethod
    def at(cls, window: Window, onset: int) -> "Split":
        rows = np.arange(len(window.times))
        return cls(window, rows[:onset][window.normal[:onset]], rows[onset:])

    def cleared(self, outcome: int, searched: bool) -> "Split":
        """Ends the baseline before the trouble, as a few bad rows in it would hide the cause.

        A start that was given may be late, and a cause moves before the outcome does. Only a
        given start at which the outcome is still well is taken at its word.
        """
        normal, incident = (part[0] for part in self.read(np.array([outcome])))
        level = np.nanmedian(normal)
        spread = np.nanquantile(np.abs(normal - level), 0.68)
        towards = np.sign(np.nanmean(incident) - level)
        bad = (np.append(normal, incident[0]) - level) * towards > 3 * spread
        late = int(np.argmin(bad[-2::-1]))
        if not (searched or bad[-1] or late > LEAD_ROWS):
            return self
        return replace(self, baseline=self.baseline[: len(self.baseline) - late - LEAD_ROWS])

    @property
    def step(self) -> float:
        return float(np.median(np.diff(self.window.times[-64:])))

    def time_of(self, row: int) -> float:
        """Of a row counted from the incident's first, and back through the baseline."""
        return float(self.window.times[(self.baseline if row < 0 else self.incident)[row]])

    def values(self, series: Ints) -> Floats:
        return finite_or_gap(self.window.read(series))

    def read(self, series: Ints) -> tuple[Floats, Floats]:
        """New `[series, row]` arrays of the baseline and of the incident."""
        values = self.values(series)
        return values.take(self.baseline, axis=1), values.take(self.incident, axis=1)
