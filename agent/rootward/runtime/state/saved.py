"""What a snapshot holds. Every later version must be able to read these types as they are now."""

from collections.abc import Iterable

from msgspec import Struct, field

from rootward.detect.watch import Incident, SavedWatch
from rootward.engine.engine import SavedEngine
from rootward.ingest.batch import Partition
from rootward.model.alert import Alert
from rootward.model.report import Report
from rootward.model.verdict import Verdict
from rootward.publish.delivery.outbox import SavedOutbox


class SavedShard(Struct, frozen=True):
    engine: SavedEngine = SavedEngine(None, [])
    reports: list[Report] = field(default=[], name="cases")
    positions: list[tuple[Partition, int]] = []

    @classmethod
    def after(cls, verdicts: Iterable[Verdict]) -> "SavedShard":
        """A start with no history that carries on from the last revisions of these incidents.

        The rows that are read again then refill the baseline, and open nothing a second time.
        """
        ordered = sorted(verdicts, key=lambda verdict: verdict.alerted or 0)
        latest = {(verdict.slo, verdict.scope): verdict for verdict in ordered}
        engine = SavedEngine(None, [_watch_after(verdict) for verdict in latest.values()])
        return cls(engine, [Report(verdict, None) for verdict in ordered])


def _watch_after(verdict: Verdict) -> SavedWatch:
    slo, scope, opened = verdict.slo, verdict.scope, verdict.alerted or 0
    if verdict.resolved is not None:
        return SavedWatch(slo, scope, None, firing=False, settled_until=verdict.resolved)
    alerts = tuple(Alert(labels, opened) for labels in verdict.alerts)
    incident = Incident(verdict.id, slo, scope, opened, alerts)
    return SavedWatch(slo, scope, incident, not alerts, settled_until=verdict.analysed or opened)


class Snapshot(Struct, frozen=True):
    shard: SavedShard
    outbox: SavedOutbox
