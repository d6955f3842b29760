"""Tables in which a row belongs to one series, or to one service or pod."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rootward.model.arrays import Floats, Ints
from rootward.model.naming import Naming, labels_of, written
from rootward.model.series import NAME, plain_name
from rootward.tables.cleaning import text_columns
from rootward.tables.names import folded
from rootward.tables.numbers import MISSING, is_number

_VALUES = ("value", "_value", "val", "values", "metric_value", "reading", "y")
_NAMES = (
    *(
        folded(NAME),
        "series",
        "series_name",
        "metric",
        "metric_name",
        "variable",
        "_field",
        "field",
    ),
    *("name", "measurement", "_measurement", "measure", "kpi", "key", "target", "unique_id"),
)
# These are labels even when they are written as numbers.
_NUMERIC_LABELS = ("le", "quantile", "code", "status", "status_code", "shard", "partition", "id")
_DATE = re.compile(r"\d{4}-\d\d-\d\d[T ]")
_FEWEST_ROWS_A_SERIES, _SAMPLE_ROWS = 3, 50


@dataclass(frozen=True)
class LongForm:
    groups: Ints
    """For each row, which set of labels it has."""
    labels: list[dict[str, str]]
    keys: list[str]
    """The columns that the labels came from."""
    value: str | None
    """The column of values, unless each column is a metric."""

    def name(self, group: int, column: str) -> str:
        labels = dict(self.labels[group])
        metric = labels.pop(NAME, column) if column == self.value else column
        if not labels:
            return metric
        if own := labels_of(metric):
            return written(labels | own)
        service, _, rest = metric.partition("/")
        if service and rest:
            return written({"service": service, **labels, NAME: rest})
        return written(labels | {NAME: metric})


def long_form_of(frame: pd.DataFrame, times: Floats, naming: Naming) -> LongForm | None:
    """None for a wide table, where each column is a series."""
    text = text_columns(frame)
    repeats = len(np.unique(times)) < 0.75 * len(times)
    if not text and not repeats:
        return None
    loose = {folded(name): name for name in frame.columns}
    value = _value_column(loose)
    known = {folded(label) for label in (*naming.service_labels, *naming.pod_labels)}
    numeric = (known | {*_NUMERIC_LABELS}) if repeats else set()
    candidates = [name for name in text if name != value and _is_wordy(frame[name])]
    candidates += [loose[name] for name in sorted(numeric & loose.keys())]
    metric = next((loose[n] for n in _NAMES if value and loose.get(n) in candidates), None)
    if value and not metric:
        metric = next((name for name in candidates if _is_whole_name(frame[name])), None)
    codes = {name: _codes(frame[name]) for name in candidates}
    fixed = [name for name in codes if name == metric or folded(name) in known]
    optional = [
        name
        for name in codes
        if name not in fixed and codes[name].max() < len(frame) / _FEWEST_ROWS_A_SERIES
    ]
    descriptive = bool(value) and not (metric and _is_whole_name(frame[metric]))
    keys = _needed(
        codes, fixed, optional, times, keep_harmless=descriptive or (repeats and not value)
    )
    groups = _groups([codes[key] for key in keys], len(frame))
    # A wide table may happen to have the columns `name` and `value` among others that vary.
    others = frame.drop(columns=[*text, value] if value else text)
    is_named = metric and (groups.any() or not (others.nunique() > 1).any())
    if not is_named and _breaks(groups, times) >= _breaks(np.zeros_like(groups), times):
        return None
    firsts = frame[keys].iloc[np.unique(groups, return_index=True)[1]]
    names = [NAME if key == metric else _label_name(key, naming) for key in keys]
    labels = [
        dict(pair for name, cell in zip(names, row, strict=True) for pair in _pairs(name, cell))
        for row in firsts.itertuples(index=False)
    ]
    return LongForm(groups, labels, keys, value if metric else None)


def _value_column(loose: dict[str, str]) -> str | None:
    # Grafana adds the query's letter. With several queries, each is a metric.
    lettered = [name for name in loose if re.fullmatch(r"value_#\w+", name)]
    named = [name for name in _VALUES if name in loose] + (lettered if len(lettered) == 1 else [])
    return loose[named[0]] if named else None


def _codes(cells: "pd.Series") -> Ints:
    """Objects may be lists or mappings, which cannot be hashed."""
    hashable = cells.astype("str") if cells.dtype == object else cells
    return pd.factorize(hashable, use_na_sentinel=False)[0]


def _sample(cells: "pd.Series") -> list[str]:
    filled = cells.dropna()
    return [str(cell).strip() for cell in filled.iloc[:: len(filled) // _SAMPLE_ROWS + 1]]


def _is_wordy(cells: "pd.Series") -> bool:
    sample = [cell for cell in _sample(cells) if cell not in MISSING]
    return 2 * sum(map(_is_measured, sample)) < len(sample)


def _is_measured(cell: str) -> bool:
    """A number or a time, unlike the status class `5xx`."""
    return not cell.endswith("xx") and (is_number(cell) or bool(_DATE.match(cell)))


def _is_whole_name(cells: "pd.Series") -> bool:
    return all(("/" in name[1:] and name[0] != "/") or "{" in name for name in _sample(cells))


def _needed(
    codes: dict[str, Ints],
    fixed: list[str],
    optional: list[str],
    times: Floats,
    keep_harmless: bool,
) -> list[str]:
    """Leaves out remarks and states, which would only cut a series into pieces."""
    keys = [*fixed, *optional]
    groups = _groups([codes[key] for key in keys], len(times))
    for name in reversed(optional):
        fewer = [key for key in keys if key != name]
        merged = _groups([codes[key] for key in fewer], len(times))
        if merged.max() == groups.max():
            needed = keep_harmless
        else:
            needed = _breaks(merged, times) > _breaks(groups, times)
        if not needed:
            keys, groups = fewer, merged
    return keys


def _groups(codes: Sequence[Ints], rows: int) -> Ints:
    groups = np.zeros(rows, np.intp)
    for column in codes:
        groups = pd.factorize(groups * (column.max() + 1) + column)[0]
    return groups


def _breaks(groups: Ints, times: Floats) -> int:
    """How many rows fail to follow the last of their group at its usual interval."""
    order = np.lexsort((times, groups))
    groups = groups[order]
    gaps = pd.Series(times[order]).groupby(groups).diff()
    usual = gaps.groupby(groups).transform("median")
    # Two values at one time are surer proof of two series than an uneven interval is.
    return int((~((gaps - usual).abs() < 0.25 * usual)).sum() + 10 * (gaps == 0).sum())


def _label_name(column: str, naming: Naming) -> str:
    name = plain_name(column)
    return name if name in naming.service_labels else folded(name).lstrip("_") or name


def _pairs(name: str, cell: object) -> list[tuple[str, str]]:
    """One label, or all those of a cell such as `{job="a"}` or `{"job": "a"}`."""
    text = _label(cell)
    if name != NAME and text.startswith("{"):
        labels = labels_of(re.sub(r'"\s*:\s*"', '"="', text.replace("'", '"')))
        if labels:
            return [pair for pair in labels.items() if pair[1]]
    return [(name, text)] if text else []


def _label(cell: object) -> str:
    if isinstance(cell, float):
        return "" if np.isnan(cell) else f"{cell:.15g}".replace("inf", "+Inf")
    return "" if cell is None or cell is pd.NA else str(cell).strip()
