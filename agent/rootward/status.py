"""Unchanging views of the running agent, for the threads that report on it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

from rootward.verdict import Verdict

SloState = Literal["ok", "pending", "firing", "no_data"]


@dataclass(frozen=True)
class SloStatus:
    name: str
    state: SloState
    value: float
    burn_rates: Mapping[int, float]
    """By the window's length in seconds."""
    matched: int

    def without_data(self) -> "SloStatus":
        state: SloState = "firing" if self.state == "firing" else "no_data"
        return replace(self, state=state, value=math.nan, burn_rates={})


@dataclass(frozen=True)
class InputStatus:
    connected: bool
    kafka_errors: int
    lags: Mapping[str, int]
    records: int
    samples: int
    dropped: Mapping[str, int]
    series: int
    history_seconds: float
    row_time: float | None
    slos: tuple[SloStatus, ...]
    silent_seconds: float = 0


@dataclass(frozen=True)
class SinkStatus:
    name: str
    waiting: int
    delivered: int
    failures: int
    given_up: int


@dataclass(frozen=True)
class Status:
    input: InputStatus
    firing: tuple[Verdict, ...]
    analyses: int
    analysis_seconds: float
    analysis_failures: int
    jobs_waiting: int
    sinks: tuple[SinkStatus, ...]
