"""What users can choose between. Light enough for `--help` to import."""

from typing import Literal

GraphMethod = Literal["lifetimes", "paper"]
"""`lifetimes` tests the outcome's edges on durations and events. `paper` runs PC on each unit's
predicted chance of survival, as the dissertation prints it."""

HazardModel = Literal["cox", "weibull"]

FEWEST_EVENTS = 10
