"""A fixed limit on a series."""

import math


class ThresholdDetector:
    def __init__(self, above: float | None, below: float | None) -> None:
        self._above = math.inf if above is None else above
        self._below = -math.inf if below is None else below

    def update(self, value: float) -> bool | None:
        if math.isnan(value):
            return None
        return value > self._above or value < self._below
