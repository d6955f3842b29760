"""The stream's own time: how far most series have got.

A vote among series, unlike the newest timestamp, cannot be dragged along by one host whose clock
is ahead.
"""

import numpy as np
from msgspec import Struct

from rootward.baseline.samples import Samples, widened
from rootward.model.arrays import Floats, Ints, Mask

# A series loses its vote once it has missed this many of its usual turns, as when pods churn,
_MISSED_TURNS = 8
# or once those heard since have each had this many, as when most of the stream dies.
_SILENT_ROUNDS = 16
_NEVER = np.iinfo(np.int64).max


class SavedClock(Struct, frozen=True):
    latest: Floats
    first: Floats
    heard_at: Ints
    first_heard_at: Ints
    turns: Ints
    barred: Mask
    heard: int


class StreamClock:
    def __init__(self, step: float) -> None:
        self.horizon = max(600.0, 20 * step)
        """A series further ahead of the rest than this has a wrong clock."""
        self.latest = np.empty(0)
        self._first = np.empty(0)
        self._heard_at = np.empty(0, np.int64)
        """How many samples the stream had sent by a series' last one."""
        self._first_heard_at = np.empty(0, np.int64)
        self._turns = np.empty(0, np.int64)
        self._suspect = np.empty(0, bool)
        self._barred = np.empty(0, bool)
        self._heard = 0
        self._now: float | None = -np.inf

    def admit(self, samples: Samples, width: int) -> Samples:
        """Notes a batch, and returns it without the samples of series known to be ahead."""
        self.widen(width)
        if self._barred.any():
            samples = self._without_barred(samples)
        np.maximum.at(self.latest, samples.series, samples.times)
        np.minimum.at(self._first, samples.series, samples.times)
        # One-off series, as from a request id in a label, say nothing about progress.
        repeated = samples.series[self.latest[samples.series] > self._first[samples.series]]
        turns = self._heard + np.arange(len(repeated))
        self._heard_at[repeated] = turns
        np.minimum.at(self._first_heard_at, repeated, turns)
        np.add.at(self._turns, repeated, 1)
        self._heard += len(repeated)
        self._now = None
        return samples

    def widen(self, width: int) -> None:
        self.latest = widened(self.latest, width, -np.inf)
        self._first = widened(self._first, width, np.inf)
        self._heard_at = widened(self._heard_at, width, -1)
        self._first_heard_at = widened(self._first_heard_at, width, _NEVER)
        self._turns = widened(self._turns, width, 0)
        self._suspect = widened(self._suspect, width, False)
        self._barred = widened(self._barred, width, False)

    def _without_barred(self, samples: Samples) -> Samples:
        now = self.now
        ahead = samples.times > now + self.horizon
        self._barred[samples.series[~ahead]] = False
        refused = ahead & self._barred[samples.series]
        self.latest[samples.series[refused]] = now
        return samples.take(~refused)

    @property
    def now(self) -> float:
        if self._now is None:
            self._now = self._vote()
        return self._now

    @property
    def end(self) -> float:
        """The last sample of a stream that is over, but for those of wrong clocks."""
        return float(self.latest[self.latest <= self.now + self.horizon].max(initial=self.now))

    def _vote(self) -> float:
        voters = np.flatnonzero((self._heard_at >= 0) & ~self._barred)
        if not len(voters):
            return -np.inf
        voters = voters[np.argsort(-self._heard_at[voters])]
        age = self._heard_at[voters[0]] - self._heard_at[voters]
        lived, waits = (
            self._heard_at[voters] - self._first_heard_at[voters],
            self._turns[voters] - 1,
        )
        usual_wait = np.where(waits > 0, lived / np.maximum(waits, 1), len(voters))
        outrun = np.maximum.accumulate(age > _SILENT_ROUNDS * (1 + np.arange(len(voters))))
        times = self.latest[voters[~outrun & (age <= _MISSED_TURNS * usual_wait)]]
        # On a tie the earlier time wins: a row closed late loses nothing.
        middle = (len(times) - 1) // 2
        return float(np.partition(times, middle)[middle])

    def bar_those_ahead(self) -> Mask:
        """Bars the series that are ahead now and were at the last call too, and returns them."""
        now = self.now
        ahead = self.latest > now + self.horizon
        confirmed = ahead & self._suspect
        self._suspect = ahead & ~confirmed
        self._barred |= confirmed
        self.latest[confirmed] = now
        return confirmed

    @property
    def one_off(self) -> Mask:
        return (self._heard_at < 0) & ~self._barred

    def forget(self, positions: Ints) -> None:
        self.latest[positions], self._first[positions] = -np.inf, np.inf
        self._heard_at[positions], self._first_heard_at[positions] = -1, _NEVER
        self._turns[positions] = 0
        self._suspect[positions] = self._barred[positions] = False

    def saved(self) -> SavedClock:
        return SavedClock(
            self.latest.copy(),
            self._first.copy(),
            self._heard_at.copy(),
            self._first_heard_at.copy(),
            self._turns.copy(),
            self._barred.copy(),
            self._heard,
        )

    def restore(self, saved: SavedClock) -> None:
        self.latest, self._first, self._barred = saved.latest, saved.first, saved.barred
        self._heard_at, self._first_heard_at = saved.heard_at, saved.first_heard_at
        self._turns, self._heard, self._now = saved.turns, saved.heard, None
