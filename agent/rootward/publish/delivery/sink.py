"""What the outbox and its sinks agree on."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from msgspec import Struct

from rootward.model.verdict import Verdict


class DeliveryError(Exception):
    """Its message is logged, so it must hold no secret."""

    def __init__(self, problem: str, *, permanent: bool = False, retry_after: float = 0) -> None:
        super().__init__(problem)
        self.permanent, self.retry_after = permanent, retry_after


def problem_in(error: Exception) -> str:
    """A line that is safe to show: a library's own message may quote a URL or a header."""
    return str(error) if isinstance(error, DeliveryError) else type(error).__name__


class Sent(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What one sink knows of one incident. It is saved, so new fields need defaults."""

    verdict: Verdict
    topic: str = ""
    """Shared by the incidents that one chat message covers."""
    advice: tuple[str, ...] = ()
    """What that message and its updates have told people to look at."""
    message: tuple[str, str] | None = None
    """The channel and timestamp by which Slack finds the message again."""


@dataclass(frozen=True)
class Delivery:
    """One attempt's worth of the waiting verdicts."""

    verdicts: Sequence[Verdict]
    records: Sequence[Sent]
    """What to remember once it has arrived."""
    send: Callable[[], Sequence[Sent] | None]
    """May return records to remember in their place."""


class Sink:
    """A destination. Its methods return once they have delivered, or raise `DeliveryError`.

    A plain one defines `send`, and gets every verdict in order. One that needs to know what it
    has sent defines `pack`; the outbox keeps its records, and spares it repeats and stale news.
    """

    name: str
    remembers = False
    pages = False
    """It calls for people's attention, so it waits until the agent has caught up."""
    gather_seconds = 0.0
    patience_seconds = math.inf
    refresh_seconds = math.inf

    def send(self, verdict: Verdict) -> None:
        raise NotImplementedError

    def pack(self, waiting: Sequence[Verdict], sent: Mapping[str, Sent]) -> Delivery:
        """Chooses what goes next, without any I/O. `waiting` has one verdict per incident."""
        first = waiting[0]
        return Delivery([first], [Sent(verdict=first)], lambda: self.send(first))

    def refresh(self, firing: Sequence[Verdict]) -> None:
        """Called every `refresh_seconds`, for a destination that would otherwise forget."""
        raise NotImplementedError

    def send_test(self) -> None:
        raise NotImplementedError
