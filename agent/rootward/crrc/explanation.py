"""What the structure says about an incident."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from rootward.model.arrays import Floats, Ints, Mask


@dataclass(frozen=True)
class Explanation:
    """One entry for each of `series`. Paths are positions in the window too.

    Exact copies, such as bytes and MiB, are modelled once and all get that entry, share included.
    """

    series: Ints
    """The candidates as given, then the outcome if it was not among them."""
    modelled: Mask
    """False where the baseline was constant, too gappy or too short: nothing is known of these."""
    change: Floats
    """Evidence that the series' own mechanism changed: minus the log of a p-value."""
    changed: Mask
    """Whether that evidence is significant, allowing for the number of series."""
    explained: Floats
    """From 0 to 1: how much of the series' change its trusted parents predict."""
    reaches: Mask
    """Whether the series is an ancestor of the outcome. False for the outcome itself."""
    paths: tuple[tuple[int, ...], ...]
    """The strongest way from the series to the outcome, both included; empty if there is none."""
    share: Floats
    """The part of the outcome's change due to a changed ancestor; NaN for any other series."""
    outcome_explained: float
    """From 0 to 1: how much of the outcome's change its changed ancestors account for."""
    outcome_changed: bool
    """Whether the outcome's own mechanism changed, as it seems to when its cause is not linked."""
    trust: float
    """From 0 to 1: how well the model's assumptions hold. Below `TRUSTED`, rely on none of this."""

    @property
    def causes(self) -> Mask:
        """The changed ancestors of the outcome."""
        return self.changed & self.reaches

    @classmethod
    def unknown(cls, series: Ints) -> "Explanation":
        """The answer when nothing could be modelled."""
        size = len(series)
        no, zero, none = np.zeros(size, bool), np.zeros(size), ((),) * size
        return cls(series, no, zero, no, zero, no, none, zero + np.nan, 0.0, False, 0.0)

    def spread_over(self, series: Ints, stand_ins: Mapping[int, int]) -> "Explanation":
        """The same findings in the order of `series`, which may add some that were not modelled."""
        position = {name: i for i, name in enumerate(self.series.tolist())}
        source = [position.get(stand_ins.get(name, -1), -1) for name in series.tolist()]
        blank = self.unknown(series[:1])
        entries: dict[str, Any] = {"series": series}
        for field in fields(self)[1:]:
            known, missing = getattr(self, field.name), getattr(blank, field.name)
            if isinstance(known, np.ndarray):
                entries[field.name] = np.concatenate([known, missing])[source]
            elif isinstance(known, tuple):
                entries[field.name] = tuple(known[i] if i >= 0 else () for i in source)
        return replace(self, **entries)


def with_outcome(candidates: Ints, outcome: int) -> Ints:
    return candidates if outcome in candidates else np.append(candidates, outcome).astype(np.intp)
