"""An agent in a group: it has a shard for each thing that Kafka's consumer group assigns it.

With a routed topic that is each partition, and with it some scopes. Otherwise whoever holds the
first partition reads them all, and the others stand by.
"""

import logging
import threading
import uuid
from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct, field
from msgspec.structs import replace

from rootward.config.schema import Config
from rootward.ingest.batch import Partition
from rootward.ingest.kafka.membership import CommittedOffset, Membership
from rootward.model.status import GroupStatus, KafkaStatus
from rootward.publish.delivery.outbox import Receipts
from rootward.publish.delivery.sink import Sink
from rootward.runtime.live.group_outbox import GroupOutbox
from rootward.runtime.live.published import published
from rootward.runtime.live.shard import Shard
from rootward.runtime.live.standalone import ShardFactory
from rootward.runtime.routing.packer import partition_of
from rootward.runtime.state.saved import SavedShard
from rootward.throttle import Throttle

log = logging.getLogger(__name__)

_TURN_SECONDS, _COMMIT_SECONDS, _LEAVE_SECONDS = 0.2, 1, 3


class OwnerNote(Struct, frozen=True):
    """Committed with each offset, for the partition's next owner."""

    claim: str = field(name="tenure")
    """New each time that a replica takes the partition over."""
    partitions: int
    """Of the topic, when the group first read it. Routers never use more."""
    receipts: Receipts


class _Claim(NamedTuple):
    id: str
    shard: Shard
    partitions: int
    first_offset: int


class Replica:
    snapshots = None

    def __init__(self, config: Config, sinks: Sequence[Sink], new_shard: ShardFactory) -> None:
        kafka, self._is_routed = config.kafka, bool(config.kafka.routed_topic)
        if kafka.routed_topic:
            kafka = replace(
                kafka, topics=[kafka.routed_topic], topic_pattern=None, routed_topic=None
            )
            kafka = replace(kafka, format="routed", formats={})
        self._config, self._new_shard = replace(config, kafka=kafka), new_shard
        self._group = Membership(kafka, str(kafka.group), OwnerNote, lambda topics: topics[:1])
        self._claims: dict[Partition, _Claim] = {}
        self._unused: set[Partition] = set()
        self._notes: dict[Partition, OwnerNote | None] = {}
        self._commit_anyway = Throttle(_COMMIT_SECONDS)
        self.outbox = GroupOutbox(sinks, lambda: self._group.in_force)
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._follow_group, name="group", daemon=True)
        self._thread.start()

    @property
    def shards(self) -> list[Shard]:
        return [claim.shard for claim in list(self._claims.values())]

    @property
    def connected(self) -> bool:
        """False also while a partition is assigned but cannot be taken over."""
        if owned := self._owned():
            return self._group.in_force and all(at in self._claims for at in owned)
        return self._group.connected

    @property
    def kafka(self) -> KafkaStatus:
        kafka, group = self._config.kafka, self._group
        status = GroupStatus(
            str(kafka.group), self._is_routed, group.connected, group.is_settled, group.problem
        )
        return KafkaStatus(tuple(map(str, kafka.brokers)), kafka.topic_pattern, status)

    def _owned(self) -> set[Partition]:
        """The assigned partitions that carry a shard."""
        return {
            at for at in self._group.owned if self._is_routed or at.partition == 0
        } - self._unused

    def _follow_group(self) -> None:
        while not self._stopping.is_set():
            with self._group.trying():
                self._turn()
        with self._group.trying():
            if self._group.in_force:
                self._commit(always=True)
        self._group.leave()

    def _turn(self) -> None:
        group = self._group
        if not group.settle():
            return
        owned = self._owned()
        if self._claims and not group.in_force:
            self._release_lost(owned)
        if self._claims:
            self._commit(always=not group.in_force)
        if gained := owned - self._claims.keys():
            self._take(gained)
        self._stopping.wait(_TURN_SECONDS)

    def _release_lost(self, owned: set[Partition]) -> None:
        """A partition that came back after another replica had it has moved on, too."""
        committed = self._group.committed(owned & self._claims.keys())
        for partition, claim in list(self._claims.items()):
            note = committed[partition].note if partition in committed else None
            if partition not in owned or (note and note.claim != claim.id):
                log.info("handing over partition %d", partition.partition)
                del self._claims[partition]
                claim.shard.stop()
                self.outbox.release(set(claim.shard.analyst.reports))

    def _take(self, partitions: set[Partition]) -> None:
        group = self._group
        committed = group.committed({*partitions, group.first})
        notes = {at: note for at, (_, note) in committed.items() if note}
        count = min(
            (group.partition_count(group.first.topic), *(n.partitions for n in notes.values()))
        )
        for at in (at for at in partitions if at.partition >= count):
            log.warning("partition %d was added later, and stays unused", at.partition)
            self._unused.add(at)
        kafka = self._config.kafka
        incidents = published(kafka, lambda verdict, _: verdict.group == kafka.group)
        for at in sorted(partitions - self._unused):
            number = at.partition if self._is_routed else None
            own = [one for one in incidents if number in (None, partition_of(one[0].scope, count))]
            receipts = notes[at].receipts if at in notes else {}
            note, offset = OwnerNote(uuid.uuid4().hex, count, receipts), 0
            if at in committed:
                offset = committed[at].offset
            # The claim comes first: it fails if the partition has moved on in the meantime.
            group.commit({at: CommittedOffset(offset, note)})
            log.info("taking over partition %d", at.partition)
            self.outbox.take_over(own, receipts)
            saved = SavedShard.after(revisions[-1] for revisions in own)
            shard = self._new_shard(self._config, self.outbox, saved, number)
            shard.start()
            self._claims[at] = _Claim(note.claim, shard, count, offset)

    def _commit(self, *, always: bool) -> None:
        """Soon after each delivery, since a crash repeats what no commit has recorded."""
        offsets = {at: self._offset_to_commit(at, claim) for at, claim in self._claims.items()}
        notes = {at: note for at, (_, note) in offsets.items()}
        if self._commit_anyway.allows() or always or notes != self._notes:
            self._group.commit(offsets)
            self._notes = notes

    def _offset_to_commit(self, partition: Partition, claim: _Claim) -> CommittedOffset[OwnerNote]:
        shard = claim.shard
        note = OwnerNote(claim.id, claim.partitions, self.outbox.receipts(shard.analyst.reports))
        # No owner resumes from the offset. It is there for the tools that show a group's lag.
        return CommittedOffset(shard.positions.get(partition, claim.first_offset), note)

    def tend(self) -> None:
        if not self._thread.is_alive():
            raise RuntimeError("the group thread died")
        self.outbox.follow_ownership()

    def stop(self) -> None:
        for shard in self.shards:
            shard.stop()
        self._stopping.set()
        self._thread.join(_LEAVE_SECONDS)
