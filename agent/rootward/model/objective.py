"""What an SLO asks of its outcome."""

from msgspec import Struct


class Objective(Struct, frozen=True, kw_only=True):
    """What the SLO asks. With every field null, the outcome is judged against its own past."""

    percent: float | None = None
    """The percentage of events that must be good, such as 99.9."""
    under: float | None = None
    """With `percent`: the longest that a good request takes, in its histogram's unit."""
    histogram: str | None = None
    """With `under`: the name of that histogram."""
    above: float | None = None
    """A higher value is a breach."""
    below: float | None = None
    """A lower value is a breach."""

    @property
    def budget(self) -> float | None:
        """The share of events that may be bad."""
        return None if self.percent is None else 1 - self.percent / 100
