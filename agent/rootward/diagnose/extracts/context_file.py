"""The JSON file that says what a downloaded table's cells cannot."""

from collections.abc import Mapping
from typing import Literal

import msgspec
import numpy as np
from msgspec import Struct, structs

from rootward.model.arrays import Floats, Mask
from rootward.model.errors import InputError
from rootward.model.extract import Context
from rootward.model.naming import labels_of
from rootward.model.series import Kind, MetricType, Origin, Series

_TYPES = {one.name.lower(): one for one in MetricType}


class Column(Struct, frozen=True, omit_defaults=True):
    """A `Series`, without what the column's name already says."""

    service: str
    metric: str
    name: str | None = None
    labels: dict[str, str] | None = None
    """All of them, unless they are those of the name and the `more_labels`."""
    more_labels: dict[str, str] = {}
    type: Literal["gauge", "counter", "delta"] = "gauge"
    kind: Kind | None = None
    pod: str | None = None
    caller: str | None = None
    uses: str | None = None
    version_label: str | None = None
    is_node: bool = False
    origin: Origin = Origin()

    @classmethod
    def of(cls, series: Series, header: str) -> "Column":
        named, labels = _labels_in(series.name), series.labels
        is_implied = named.items() <= labels.items()
        return cls(
            name=None if series.name == header else series.name,
            labels=None if is_implied else dict(labels),
            more_labels={key: labels[key] for key in labels if is_implied and key not in named},
            type=series.metric_type.name.lower(),  # type: ignore[arg-type]
            **{field: getattr(series, field) for field in _SHARED},
        )

    def series(self, header: str) -> Series:
        name = header if self.name is None else self.name
        labels = _labels_in(name) | self.more_labels if self.labels is None else self.labels
        if self.version_label and self.version_label not in labels:
            raise InputError(f"{name!r} has no label {self.version_label!r}")
        shared = {field: getattr(self, field) for field in _SHARED}
        return Series(name=name, labels=labels, metric_type=_TYPES[self.type], **shared)


_SHARED = {*Column.__struct_fields__} & {*Series.__struct_fields__} - {"name", "labels"}


class ContextFile(Context, frozen=True, kw_only=True):
    format: Literal[1]
    earlier_incidents: list[tuple[float, float]] = []
    """The first and last time of each stretch that no baseline may include."""
    columns: dict[str, Column]
    """By their headers, in the order in which they are analysed."""

    @property
    def context(self) -> Context:
        return Context(*(getattr(self, field) for field in Context.__struct_fields__))

    def normal(self, times: Floats) -> Mask:
        normal = np.ones(len(times), bool)
        for first, last in self.earlier_incidents:
            normal &= (times < first) | (times > last)
        return normal


def context_json(
    context: Context, columns: Mapping[str, Series], times: Floats, normal: Mask
) -> bytes:
    edges = np.flatnonzero(np.diff(normal, prepend=True, append=True)).reshape(-1, 2)
    file = ContextFile(
        **structs.asdict(context),
        format=1,
        earlier_incidents=[(float(times[first]), float(times[end - 1])) for first, end in edges],
        columns={header: Column.of(series, header) for header, series in columns.items()},
    )
    return msgspec.json.encode(file)


def parse_context(content: bytes) -> ContextFile:
    try:
        return msgspec.json.decode(content, type=ContextFile)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise InputError(f"the context is not that of a report's download: {error}") from None


def _labels_in(name: str) -> dict[str, str]:
    return labels_of(name) or {}
