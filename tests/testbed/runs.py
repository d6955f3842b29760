"""What a run leaves behind, which is enough to judge it again by replay."""

import gzip
import math
from typing import NamedTuple

import msgspec
import yaml

from rootward.config.load import config_from
from rootward.ingest.batch import Batch, Partition
from rootward.model.series import MetricType
from rootward.runtime.replay import Replay

_AFTERMATH_SECONDS = 5


class Fault(NamedTuple):
    kind: str
    service: str
    start: float
    end: float

    def covers(self, verdict):
        return self.start <= verdict["alerted"] <= self.end + _AFTERMATH_SECONDS

    def revisions(self, verdicts):
        """Those of the first incident that the fault opened: the one that would page."""
        covered = list(filter(self.covers, verdicts))
        first = min(covered, key=lambda verdict: (verdict["alerted"], verdict["id"]), default=None)
        return [verdict for verdict in covered if verdict["id"] == first["id"]]

    def is_named_by(self, verdict):
        return verdict["status"] == "found" and top_of(verdict) == self.service

    def wrongly_found(self, verdicts):
        """The others that were `found`, in any revision of any incident that the fault opened."""
        found = filter(lambda verdict: verdict["status"] == "found", verdicts)
        return {top_of(verdict) for verdict in found if self.covers(verdict)} - {self.service}


def top_of(verdict):
    return verdict["ranking"][0]["service"] if verdict["ranking"] else None


class Run(msgspec.Struct):
    config: str
    started: float
    faults: list[Fault]
    verdicts: list[dict]
    """As the live agent published them."""
    records: list[bytes]
    answers: dict[str, dict[str, list[tuple[int, float]]]]
    """Prometheus's own, to the queries of the agreement checks."""
    types: dict[str, dict[str, MetricType]] = {}
    """By job and metric, as the exporters state them."""

    def save(self, path):
        path.write_bytes(gzip.compress(msgspec.msgpack.encode(self)))

    @classmethod
    def load(cls, path):
        return msgspec.msgpack.decode(gzip.decompress(path.read_bytes()), type=cls)

    def replay(self, **settings):
        """The verdicts that today's code gives, and the window of all the rows."""
        replay = Replay(config_from(yaml.safe_load(self.config) | settings))
        count = len(self.records)
        batch = Batch(Partition("testbed", 0), range(count), self.records, [math.nan] * count)
        verdicts = [verdict.to_dict() for verdict in replay.verdicts([batch])]
        return verdicts, replay.engine.views()[0].window()
