"""An incident's data as a CSV table that `rootward analyze` reads."""

import csv
import io
from collections.abc import Sequence

import msgspec
import numpy as np

from rootward.model.arrays import LARGEST_VALUE, Floats
from rootward.model.naming import labels_of, written
from rootward.model.series import NAME, Series
from rootward.publish.text.verdict import printable
from rootward.topology.topology import series_of


def table_csv(times: Floats, headers: Sequence[str], values: Floats) -> bytes:
    """`time` in Unix seconds, then a column for each of the `[series, row]` values."""
    # A JSON array of numbers is nearly a CSV row, and is written far faster.
    rows = msgspec.json.encode(np.vstack([times, values]).T.tolist())[2:-2]
    rows = rows.replace(b"],[", b"\n").replace(b"null", b"").replace(b".0,", b",")
    header = io.StringIO()
    csv.writer(header, quoting=csv.QUOTE_ALL, lineterminator="\n").writerow(["time", *headers])
    return header.getvalue().encode() + rows + b"\n"


def column_names(series: Sequence[Series]) -> list[str]:
    """Distinct names that lead back to each series' service, and that no spreadsheet runs."""
    names = dict.fromkeys(["time"])
    for at, one in enumerate(series):
        usable = _reads_back(one) and _is_inert(one.name) and one.name not in names
        name = one.name if usable else _labelled(one)
        names[_labelled(one, column=str(at + 2)) if name in names else name] = None
    return list(names)[1:]


def _reads_back(series: Series) -> bool:
    """Labels do, once they are read with those of the other columns."""
    if NAME in series.labels:
        return True
    read = series_of(series.name)
    return (read.service, read.pod) == (series.service, series.pod)


def _is_inert(cell: str) -> bool:
    return (cell[:1].isalnum() or cell.startswith("_")) and cell.isprintable()


def _labelled(series: Series, **extra: str) -> str:
    labels = (labels_of(series.metric) or {NAME: series.metric}) | extra
    labels |= {"service": series.service} | ({"pod": series.pod} if series.pod else {})
    labels = {printable(key): printable(value) for key, value in labels.items()}
    metric = labels.pop(NAME)
    if _is_inert(metric) and not set(metric) & set("{}"):
        return written({NAME: metric, **labels})
    # PromQL's other spelling starts with a brace. An apostrophe in front would change the name.
    name_pair = written({"name": metric}).removeprefix("{name").removesuffix("}")
    return f"{{{NAME}{name_pair},{written(labels).removeprefix('{')}"


def rounded(values: Floats, digits: int) -> Floats:
    """To this many digits of the series' usual variation, however large its level."""
    finite = values[np.abs(values) < LARGEST_VALUE]
    steps = np.abs(np.diff(finite))
    if not steps.any():
        return values
    decimals = digits - 1 - int(np.floor(np.log10(np.quantile(steps[steps > 0], 0.25))))
    if decimals > 20:
        return values
    with np.errstate(over="ignore"):
        return values.round(max(decimals, 0))
