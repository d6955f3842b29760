"""Gives each series a position, and keeps their number within the cap."""

import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from enum import IntEnum
from heapq import heappop, heappush

import numpy as np
from msgspec import Struct

from rootward.config.schema import Config
from rootward.model.naming import written
from rootward.model.series import NAME, Labels, MetricType, Series, plain_name

COUNTER_SUFFIXES = ("_total", "_count", "_sum", "_bucket")

# The last of the room goes to small metrics and then to SLOs, so that one exploding label
# cannot shut out a new pod.
_CROWDED, _FULL_BUT_FOR_SLOS, _LARGE_METRIC = 0.8, 0.95, 0.1


class Refusal(IntEnum):
    """Why a series has no position. Negative, to travel in an array of positions."""

    EXCLUDED = -1
    SERIES_LIMIT = -2
    LABEL_LIMIT = -3


class SavedSeries(Struct, frozen=True, array_like=True, gc=False):
    labels: dict[str, str]
    metric_type: MetricType
    stated: MetricType | None
    """What the producer said, before the config had its say."""


class SeriesTable:
    def __init__(self, config: Config, serves_slo: Callable[[Labels], bool]) -> None:
        self._config, self._naming, self._serves_slo = config, config.naming, serves_slo
        self._positions: dict[str, int] = {}
        self._free: list[int] = []
        self._per_metric: Counter[str] = Counter()
        self._metric_types = bytearray()
        self._saved: list[SavedSeries | None] = []
        self._added: list[int] = []
        self.series: list[Series | None] = []
        self.shortcuts: dict[Hashable, int] = {}
        """Decoders' raw keys, so that they parse the labels of a series only once."""

    def __len__(self) -> int:
        return len(self._positions)

    @property
    def width(self) -> int:
        return len(self.series)

    @property
    def metric_types(self) -> np.ndarray[tuple[int], np.dtype[np.uint8]]:
        return np.frombuffer(bytes(self._metric_types), np.uint8)

    def position(
        self,
        name: str,
        labels: Labels,
        metric_type: MetricType | None = None,
        *,
        key: Hashable = None,
    ) -> int:
        """The position of a series, added if new, or a `Refusal`. Remembered under `key`."""
        position = self._find_or_add(name, labels, metric_type)
        if key is not None and position != Refusal.LABEL_LIMIT:
            if len(self.shortcuts) > 2 * self._config.limits.series:
                self.shortcuts.clear()
            if position != Refusal.SERIES_LIMIT:
                self.shortcuts[key] = position
        return position

    def _find_or_add(self, name: str, raw: Labels, metric_type: MetricType | None) -> int:
        limits = self._config.limits
        longest = max(map(len, (name, *raw, *raw.values())))
        if len(raw) > limits.labels or longest > limits.label_length:
            return Refusal.LABEL_LIMIT
        labels = {sys.intern(plain_name(key)): value for key, value in raw.items() if value}
        labels[NAME] = plain_name(name)
        if (known := self._positions.get(written(labels))) is not None:
            return known
        refusal = self._refusal(labels)
        return self._add(labels, metric_type) if refusal is None else refusal

    def _refusal(self, labels: Labels) -> Refusal | None:
        config, cap = self._config, self._config.limits.series
        if len(self) >= cap:
            return Refusal.SERIES_LIMIT
        if self._serves_slo(labels):
            return None
        included = not config.include or any(rule.matches(labels) for rule in config.include)
        # Scraped and sent back, the agent's own cause metrics would pass for evidence.
        is_echo = labels[NAME].startswith("rootward_")
        if is_echo or not included or any(rule.matches(labels) for rule in config.exclude):
            return Refusal.EXCLUDED
        is_large = self._per_metric[labels[NAME]] > _LARGE_METRIC * cap
        room = (_CROWDED if is_large else _FULL_BUT_FOR_SLOS) * cap
        return Refusal.SERIES_LIMIT if len(self) >= room else None

    def _metric_type(self, labels: Labels, stated: MetricType | None) -> MetricType:
        if any(rule.matches(labels) for rule in self._config.gauges):
            return MetricType.GAUGE
        is_listed = any(rule.matches(labels) for rule in self._config.counters)
        if is_listed and stated != MetricType.DELTA:
            return MetricType.COUNTER
        if stated is not None:
            return stated
        return MetricType.COUNTER if labels[NAME].endswith(COUNTER_SUFFIXES) else MetricType.GAUGE

    def _add(self, labels: dict[str, str], stated: MetricType | None) -> int:
        if not self._free:
            self._free.append(self.width)
            self._widen(1)
        return self._place(heappop(self._free), labels, stated)

    def _widen(self, more: int) -> None:
        self.series += [None] * more
        self._saved += [None] * more
        self._metric_types += bytes(more)

    def _place(self, position: int, labels: dict[str, str], stated: MetricType | None) -> int:
        self._metric_types[position] = metric_type = self._metric_type(labels, stated)
        self.series[position] = series = self._naming.labelled(labels, metric_type)
        self._saved[position] = SavedSeries(labels, metric_type, stated)
        self._positions[series.name] = position
        self._per_metric[labels[NAME]] += 1
        self._added.append(position)
        return position

    def take_added(self) -> list[tuple[int, Series]]:
        """The series added since the last call."""
        added, self._added = self._added, []
        return [(at, series) for at in added if (series := self.series[at])]

    def forget(self, positions: Iterable[int]) -> None:
        for position in positions:
            if series := self.series[position]:
                del self._positions[series.name]
                self._per_metric[series.labels[NAME]] -= 1
                self.series[position] = self._saved[position] = None
                heappush(self._free, position)
        self._per_metric = +self._per_metric
        kept = {key: at for key, at in self.shortcuts.items() if at < 0 or self.series[at]}
        self.shortcuts.clear()
        self.shortcuts.update(kept)

    def saved(self) -> list[SavedSeries | None]:
        return list(self._saved)

    def restore(self, saved: list[SavedSeries | None]) -> list[int]:
        """Returns the positions whose series the config now refuses, or reads another way."""
        self._widen(len(saved))
        unwanted = []
        for position, old in enumerate(saved):
            if (
                old is not None
                and self._refusal(old.labels) is None
                and self._metric_type(old.labels, old.stated) == old.metric_type
            ):
                self._place(position, old.labels, old.stated)
                continue
            self._free.append(position)
            if old is not None:
                unwanted.append(position)
        return unwanted

    @property
    def is_crowded(self) -> bool:
        return len(self) >= _CROWDED * self._config.limits.series

    def widest_label(self) -> tuple[str, str, int]:
        """The metric and label with the most values, and their number: what fills the table."""
        values: defaultdict[str, set[str]] = defaultdict(set)
        held = [series.labels for series in self.series if series]
        for labels in held:
            for key, value in labels.items():
                values[key].add(value)
        label = max(values, key=lambda key: len(values[key]))
        metrics = Counter(labels[NAME] for labels in held if label in labels)
        return metrics.most_common(1)[0][0], label, len(values[label])
