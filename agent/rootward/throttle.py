"""Keeps a repeating problem from flooding the log."""

import math
import time
from collections.abc import Hashable


class Throttle:
    def __init__(self, seconds: float = 60) -> None:
        self._seconds = seconds
        self._last: dict[Hashable, float] = {}

    def allows(self, topic: Hashable = None) -> bool:
        now = time.monotonic()
        if now - self._last.get(topic, -math.inf) < self._seconds:
            return False
        self._last[topic] = now
        return True
