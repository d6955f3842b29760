"""Scraped samples, and their form on a Kafka topic."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime


@dataclass(frozen=True)
class Target:
    """What was scraped from one service."""

    times: Sequence[int]
    series: Sequence[tuple[Mapping[str, str], Sequence[float]]]
    """Labels, with the metric's name as `__name__`, and a value for each time."""


@dataclass(frozen=True)
class Recording:
    fault_start: float
    fault_end: float
    targets: Sequence[Target]

    def records(self) -> Iterator[bytes]:
        """prometheus-kafka-adapter's JSON records, in time order."""
        heads = [[_head(labels) for labels, _ in target.series] for target in self.targets]
        scrapes = sorted(
            (time, position, row)
            for position, target in enumerate(self.targets)
            for row, time in enumerate(target.times)
        )
        for time, position, row in scrapes:
            stamp = datetime.fromtimestamp(time, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
            series = self.targets[position].series
            for head, (_, values) in zip(heads[position], series, strict=True):
                value = f"{values[row]:.6f}".rstrip("0").rstrip(".")
                yield f'{head},"timestamp":"{stamp}","value":"{value}"}}'.encode()


def _head(labels: Mapping[str, str]) -> str:
    """The part of a record that never changes."""
    fields = {"labels": labels, "name": labels["__name__"]}
    return json.dumps(fields, separators=(",", ":"), sort_keys=True).removesuffix("}")
