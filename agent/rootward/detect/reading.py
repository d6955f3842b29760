"""What every detector says about one grid row."""

from typing import NamedTuple


class Reading(NamedTuple):
    breached: bool | None
    """None when the detector can't tell. That is neither a breach nor a recovery."""
    value: float
    """What was judged: a burn rate, or the value of the series."""
