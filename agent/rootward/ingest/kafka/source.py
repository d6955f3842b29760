"""Reads every partition of the configured topics, with no consumer group."""

import logging
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import closing

from rootward.config.kafka import Kafka
from rootward.ingest.batch import Batch, Partition
from rootward.ingest.kafka.bookmark import Bookmark
from rootward.ingest.kafka.catalogue import Catalogue
from rootward.ingest.kafka.client import LATEST, BrokerError, Client, Fetch, Loss
from rootward.ingest.kafka.connect import connect
from rootward.ingest.kafka.placement import Placement, Unplaced
from rootward.throttle import Throttle

log = logging.getLogger(__name__)

_PROBE_SECONDS, _RETRY_SECONDS = 5.0, 1.0
# A leader that does not answer makes each probe wait, and the others need time to be read.
_READING_PER_PROBING, _LONGEST_PROBE_SECONDS = 3, 30


class KafkaSource:
    """Never raises for a broker's trouble: it retries, and `connected` says how that is going."""

    def __init__(
        self, kafka: Kafka, rewind_seconds: float, dropped: Counter[str], only: int | None = None
    ) -> None:
        """`only` is the number of the one partition to read."""
        self._kafka, self._rewind_seconds, self._dropped = kafka, rewind_seconds, dropped
        self._catalogue = Catalogue(kafka, only)
        self._client: Client | None = None
        self._reading: set[Partition] = set()
        self._ends: dict[Partition, int] = {}
        self._refused: dict[Partition, str] = {}
        """Since the last probe. The next reports them, and the one after it tries them again."""
        self._next_probe = 0.0
        self._throttle = Throttle()
        self.positions: dict[Partition, int] = {}
        """The next offset to read in each partition."""
        self.bookmarks: dict[Partition, Bookmark] = {}
        self.before_reading: Callable[[], None] | None = None
        """Called once the brokers answer, and again for as long as it raises `BrokerError`."""
        self.connected = False
        self.errors = 0
        self.last_error = ""

    @property
    def topics(self) -> set[str]:
        """All that the cluster lists."""
        return self._catalogue.listed

    @property
    def hints(self) -> dict[str, str]:
        """For each configured topic that the cluster does not list, a clause on what it does."""
        return self._catalogue.hints

    @property
    def partitions(self) -> set[Partition]:
        """All that it should read, whether it can or not."""
        return self._catalogue.partitions

    @property
    def unreadable(self) -> dict[str, str]:
        """Why each topic is not being read, in whole or in part. Safe to read from any thread."""
        return self._catalogue.unreadable

    @property
    def lags(self) -> dict[Partition, int]:
        """Leaves out the partitions that cannot be read, so that nothing waits for them."""
        return {at: max(end - self.positions[at], 0) for at, end in self._ends.items()}

    def poll(self, seconds: float, paused: Collection[Partition] = ()) -> Iterator[Batch]:
        """`positions` moves on once all the batches have been taken."""
        try:
            if time.monotonic() >= self._next_probe:
                self._probe()
            if self._client and self._reading:
                return self._taken(self._fetch(self._client, seconds, paused))
        except BrokerError as error:
            self._failed(error)
        time.sleep(seconds)
        return iter(())

    def _failed(self, error: BrokerError) -> None:
        self.connected, self.errors = False, self.errors + 1
        self.last_error = str(error)[:200]
        if self._throttle.allows("broker"):
            log.warning("cannot read from Kafka, and will keep trying: %s", self.last_error)

    def confirm_lags(self, partitions: Collection[Partition]) -> None:
        """Asks the brokers now, since a fetch's word on the ends may be old. May raise."""
        if self._client and (silent := self._ask_ends(self._client, partitions)):
            self._next_probe = 0
            raise BrokerError(_no_answer(min(silent)))

    def _ask_ends(self, client: Client, partitions: Collection[Partition]) -> set[Partition]:
        """Returns the partitions whose leaders did not answer."""
        leaders = self._catalogue.leaders
        asked = {at: leaders[at] for at in partitions if at in leaders}
        self._ends |= (ends := client.offsets(asked, LATEST))
        return asked.keys() - ends.keys()

    def _probe(self) -> None:
        """A poll of a dead broker or a deleted topic looks like a quiet one, so ask about them."""
        began, wait = time.monotonic(), _RETRY_SECONDS
        try:
            self._catalogue.refresh(self._connected_client())
            if self.before_reading:
                self.before_reading()
                self.before_reading = None
            self._follow_catalogue()
            self.connected = True
            if self.partitions:
                spent = time.monotonic() - began
                wait = min(
                    max(_PROBE_SECONDS, _READING_PER_PROBING * spent), _LONGEST_PROBE_SECONDS
                )
        finally:
            self._next_probe = time.monotonic() + wait

    def _connected_client(self) -> Client:
        self._client = self._client or connect(self._kafka)
        return self._client

    def _follow_catalogue(self) -> None:
        topics, leaders = self._catalogue.topics, self._catalogue.leaders
        marks = {at: self.bookmarks[at] for at in self._reading & self.partitions}
        if any(mark.is_of_another_topic(topics[at.topic].id) for at, mark in marks.items()):
            # The client's leader epochs are those of the old topic.
            self.close()
        else:
            self.bookmarks |= {at: mark.confirmed() for at, mark in marks.items()}
        client = self._connected_client()
        self._stop_reading(client, self._reading - self.partitions)
        # One without a leader stays with the client, which checks its position with the next.
        self._ends = {at: self._ends[at] for at in self._ends.keys() & leaders & self._reading}
        silent = self._ask_ends(client, self._reading)
        refused, self._refused = self._refused, {}
        refused |= self._place(client, leaders.keys() - self._reading - refused.keys())
        troubles = {at: _no_answer(at) for at in silent | (leaders.keys() - self._reading)}
        self._catalogue.report(troubles | refused)

    def _place(self, client: Client, partitions: set[Partition]) -> dict[Partition, str]:
        """Starts to read those that it can, and returns those that the brokers refuse."""
        if not partitions:
            return {}
        topics, leaders = self._catalogue.topics, self._catalogue.leaders
        unplaced = {
            at: Unplaced(
                leaders[at], topics[at.topic].id, self.positions.get(at), self.bookmarks.get(at)
            )
            for at in partitions
        }
        with closing(connect(self._kafka)) as scout:
            placement = Placement(scout, unplaced)
            places = placement.places(self._rewind_seconds, self._dropped)
        for at, place in places.items():
            self.positions[at], self.bookmarks[at] = place.position, place.bookmark
        if places:
            # From its last record the client learns the leader epoch that shows a later truncation.
            marks = {at: place.bookmark.last for at, place in places.items()}
            client.add(
                {at: last.offset if last else self.positions[at] for at, last in marks.items()}
            )
            self._reading |= places.keys()
            self._ends |= {at: place.end for at, place in places.items()}
            lags = self.lags
            log.info("reading %d partitions, %d records behind", len(lags), sum(lags.values()))
        return placement.refused

    def _stop_reading(self, client: Client, partitions: set[Partition]) -> None:
        if partitions:
            client.remove(partitions)
            self._reading -= partitions
            self._ends = {at: end for at, end in self._ends.items() if at not in partitions}

    def _fetch(self, client: Client, seconds: float, paused: Collection[Partition]) -> Fetch:
        if not any(self.lags.values()):
            # Waiting here and not in the client turns a trickle into batches, which cost far less.
            time.sleep(seconds)
            seconds = 0
        fetch = client.fetch(seconds, paused)
        self._ends |= fetch.ends
        self._refused |= fetch.refused
        if stopped := {*fetch.diverged, *fetch.refused}:
            self._stop_reading(client, stopped)
            # Until the probe has found their place, rows must wait for what they hold.
            self._ends |= {
                at: max(fetch.positions[at], self.positions[at]) + 1 for at in fetch.diverged
            }
            self._next_probe = 0
        return fetch

    def _taken(self, fetch: Fetch) -> Iterator[Batch]:
        last_batches = {}
        for part in fetch.parts:
            self.connected = True
            if isinstance(part, Loss):
                self._count(part)
            elif batch := part.from_offset(self.positions[part.source]):
                last_batches[batch.source] = batch
                yield batch
        self.positions |= {at: max(n, self.positions[at]) for at, n in fetch.positions.items()}
        for at, batch in last_batches.items():
            self.bookmarks[at] = self.bookmarks[at].after(batch)
        for at, parting in fetch.diverged.items():
            if parting is not None and parting < self.positions[at]:
                message = "topic %s, partition %d was truncated; going back from offset %d to %d"
                log.warning(message, *at, self.positions[at], parting)
                self.positions[at] = parting
                self.bookmarks[at] = Bookmark(self.bookmarks[at].topic_id, time.time())

    def _count(self, loss: Loss) -> None:
        self._dropped[loss.reason] += 1
        if self._throttle.allows(loss.reason):
            place = "topic {}, partition {}, offset {}".format(*loss.source, loss.last_offset)
            log.warning("skipped a batch (%s) at %s", loss.reason, place)

    def close(self) -> None:
        client, self._client, self._reading = self._client, None, set()
        self._ends = {}
        if client:
            client.close()


def _no_answer(at: Partition) -> str:
    return f"the leader of partition {at.partition} does not answer"
