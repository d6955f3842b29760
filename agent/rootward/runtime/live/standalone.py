"""An agent on its own: one shard, kept in a snapshot if there is a `state_dir`."""

import logging
import threading
import time
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from rootward.config.schema import Config
from rootward.model.status import KafkaStatus, SnapshotStatus
from rootward.publish.delivery.outbox import Outbox
from rootward.publish.delivery.sink import Sink
from rootward.publish.kafka_sink import KafkaSink
from rootward.runtime.live.origin import Origin
from rootward.runtime.live.recall import Recall
from rootward.runtime.live.shard import Shard
from rootward.runtime.state.saved import SavedShard, Snapshot
from rootward.runtime.state.snapshot_store import SnapshotStore

log = logging.getLogger(__name__)

# After a verdict or its delivery a snapshot follows soon, so that a crash repeats little.
_SOONEST_SECONDS = 10
_LAST_SNAPSHOT_SECONDS = 4

ShardFactory = Callable[[Config, Outbox, SavedShard, int | None], Shard]


class Standalone:
    connected = True

    def __init__(self, config: Config, sinks: Sequence[Sink], new_shard: ShardFactory) -> None:
        self.kafka = KafkaStatus(tuple(map(str, config.kafka.brokers)), config.kafka.topic_pattern)
        self._every = config.snapshot_every
        self._snapshot_store = SnapshotStore(config.state_dir) if config.state_dir else None
        snapshot = self._snapshot_store.load() if self._snapshot_store else None
        origin = Origin(config)
        for sink in sinks:
            if isinstance(sink, KafkaSink):
                sink.origin_of = origin.of
        self.outbox = Outbox(sinks, snapshot.outbox if snapshot else None)
        saved = _what_applies(snapshot.shard, config) if snapshot else SavedShard()
        self.shards = [new_shard(config, self.outbox, saved, None)]
        self._recall = Recall(config, origin, self.outbox, self.shards[0])
        self.shards[0].start(self._recall.before_reading)
        self._saved_at, self._saved_progress = time.monotonic(), self._progress()
        self._idle = threading.Event()
        self._idle.set()

    @property
    def snapshots(self) -> SnapshotStatus | None:
        return self._snapshot_store.status if self._snapshot_store else None

    def tend(self) -> None:
        self._recall.tend()
        wait = self._every if self._progress() == self._saved_progress else _SOONEST_SECONDS
        if self._idle.is_set() and time.monotonic() - self._saved_at >= min(wait, self._every):
            self._save()

    def _progress(self) -> object:
        return [(sink.waiting, sink.delivered) for sink in self.outbox.status()]

    def _save(self) -> None:
        if snapshot_store := self._snapshot_store:
            self._saved_at, self._saved_progress = time.monotonic(), self._progress()
            self._idle.clear()
            self.shards[0].request_state(
                lambda shard: snapshot_store.write(Snapshot(shard, self.outbox.saved()), self._idle)
            )

    def stop(self) -> None:
        deadline = time.monotonic() + _LAST_SNAPSHOT_SECONDS
        if self._idle.wait(_LAST_SNAPSHOT_SECONDS):
            self._save()
        if not self._idle.wait(deadline - time.monotonic()):
            log.warning("stopping without a last snapshot; the one before it still holds")
        self.shards[0].stop()
        self._recall.stop()


def _what_applies(saved: SavedShard, config: Config) -> SavedShard:
    store = saved.engine.store
    if store and config.allows_step(store.step):
        log.info("restored %d series from the snapshot", sum(map(bool, store.series)))
        return saved
    log.warning("the step has changed; keeping the incidents and rebuilding the rest from Kafka")
    return replace(
        SavedShard.after(report.verdict for report in saved.reports), reports=saved.reports
    )
