"""Past metrics, from a table or from separate series, as a window to analyse."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime

import numpy as np
import pandas as pd
from msgspec.structs import replace

from rootward.baseline.window import Window
from rootward.model.arrays import Floats
from rootward.model.errors import InputError
from rootward.model.naming import Naming
from rootward.model.series import MetricType, Series
from rootward.tables.alignment import judged, merged_repeats, on_rows, row_ends
from rootward.tables.cleaning import NumberReader, text_columns, tidied, with_numbers
from rootward.tables.limits import check_size
from rootward.tables.long_form import LongForm, long_form_of
from rootward.tables.table import Table
from rootward.tables.time_column import split_times, with_index_as_columns
from rootward.tables.timestamps import Calendar
from rootward.tables.totals import TimedValues, rated_totals

_MOST_REASONS_NOTED, _MOST_ROWS_A_TIME = 5, 12


@dataclass
class Losses:
    """What reading left out or had to settle."""

    skipped: dict[str, tuple[str, str]] = field(default_factory=dict)
    """For each series left out, the reason and an example."""
    repeated: set[str] = field(default_factory=set)
    """Names that several different columns had."""
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class LoadedMetrics:
    window: Window
    losses: Losses


def metrics_of(table: Table, calendar: Calendar, naming: Naming) -> LoadedMetrics:
    table, stamps, cells = split_times(tidied(with_index_as_columns(table)), calendar)
    long = long_form_of(table.frame, stamps.seconds, naming)
    times = calendar.unix(stamps, long.groups if long else np.zeros(len(cells), np.intp), cells)
    table = with_numbers(table, leave=[*long.keys, long.value or ""] if long else ())
    losses = Losses(table.text, table.repeated, table.notes)
    if long:
        return metrics_of_series(dict(_series_in(table, times, long)), naming, losses)
    frame = table.frame.drop(columns=list(table.text)) if table.text else table.frame
    return _wide(frame, times, naming, losses)


def _series_in(table: Table, times: Floats, long: LongForm) -> Iterator[tuple[str, TimedValues]]:
    frame, reader = table.frame, NumberReader(table)
    others = [name for name in frame.columns if name not in (*long.keys, *table.text)]
    columns = [long.value] if long.value else others
    if long.value:
        unused = ("not a label of the series", f"the values are in {long.value!r}")
        table.text.update({name: unused for name in others if name != long.value})
    check_size(1, len(long.labels) * len(columns))
    order = np.argsort(long.groups, kind="stable")
    members = np.split(order, np.flatnonzero(np.diff(long.groups[order])) + 1)
    rows_of: defaultdict[tuple[str, str], list[np.ndarray]] = defaultdict(list)
    for group, rows in enumerate(members):
        for column in columns:
            rows_of[long.name(group, column), column].append(rows)
    written = text_columns(frame)
    numbers = {c: frame[c].to_numpy(float, na_value=np.nan) for c in columns if c not in written}
    for (name, column), parts in rows_of.items():
        rows = np.concatenate(parts)
        # Each series has its own unit, so text is read series by series.
        values = (
            numbers[column][rows]
            if column in numbers
            else reader.read(frame[column].iloc[rows], name)
        )
        if values is not None and (long.value or not np.isnan(values).all()):
            yield name, (times[rows], values)
    reader.report()


def metrics_of_series(
    named: Mapping[str, TimedValues], naming: Naming, losses: Losses
) -> LoadedMetrics:
    series = _series_named(list(named), naming, losses)
    merged = [merged_repeats(times, _finite(values)) for times, values in named.values()]
    samples = [(times, values) for times, values, _ in merged]
    rows, kept = (sum(len(times) for times, _ in each) for each in (named.values(), samples))
    _note_repeats(np.concatenate([differed for *_, differed in merged]), rows / kept, losses)
    for at, rates in _rated(series, samples.__getitem__, losses):
        samples[at] = samples[at][0], rates
    distinct = np.sort(pd.unique(np.concatenate([times for times, _ in samples])))
    ends = row_ends(distinct, (samples[at] for at in judged(len(samples))))
    return _loaded(ends, series, on_rows(ends, samples), losses)


def _wide(frame: pd.DataFrame, times: Floats, naming: Naming, losses: Losses) -> LoadedMetrics:
    """Clean values stay where they are, in the caller's memory."""
    series = _series_named(frame.columns.tolist(), naming, losses)
    times, given, differed = merged_repeats(
        times, _finite(frame.to_numpy(float, na_value=np.nan).T)
    )
    _note_repeats(differed, len(frame) / len(times), losses)
    values = given
    for at, rates in _rated(series, lambda at: (times, given[at]), losses):
        values = given.copy() if values is given else values
        values[at] = rates
    ends = row_ends(times, ((times, values[at]) for at in judged(len(values))))
    if len(ends) < len(times):
        values = on_rows(ends, [(times, own) for own in values])
    return _loaded(ends, series, values, losses)


def _finite(values: Floats) -> Floats:
    infinite = np.isinf(values)
    return np.where(infinite, np.nan, values) if infinite.any() else values


def _series_named(names: list[str], naming: Naming, losses: Losses) -> list[Series]:
    if not names:
        why = [
            f"; {name!r}: {reason} ({example})"
            for name, (reason, example) in losses.skipped.items()
        ]
        raise InputError(f"the table has no column of numbers beside its times{''.join(why[:1])}")
    series = {}
    for name in names:
        one = naming.column(name)
        if one.labels and name.isupper() and one.labels.keys().isdisjoint(naming.service_labels):
            # A header in capitals would hide the labels that name services and pods.
            one = naming.labelled({key.lower(): value for key, value in one.labels.items()})
        if one.name in series:
            raise InputError(f"two columns are the same series, spelt differently: {name!r}")
        series[one.name] = one
    return list(series.values())


def _note_repeats(times: Floats, rows_a_time: float, losses: Losses) -> None:
    """`times` are those at which one series had different values."""
    if len(times) and rows_a_time > _MOST_ROWS_A_TIME:
        raise InputError(
            f"a series has {rows_a_time:.0f} rows for each time: either the times were rounded "
            "when the table was saved, or a column that tells the series apart is missing"
        )
    if len(times):
        first = datetime.fromtimestamp(times.min(), UTC)
        losses.notes.append(
            f"Different values for one series and time were averaged, at {len(np.unique(times)):,} "
            f"times from {first:%Y-%m-%d %H:%M:%S} UTC. Is a label column missing?"
        )


def _rated(
    series: list[Series], samples: Callable[[int], TimedValues], losses: Losses
) -> Iterator[tuple[int, Floats]]:
    """Marks the running totals among `series`, and gives their new values."""
    for at, rates in rated_totals(series, samples):
        if rates is None:
            example = "its values alternate between two running totals"
            losses.skipped[series[at].name] = ("conflicting writers", example)
        else:
            series[at] = replace(series[at], metric_type=MetricType.COUNTER)
            yield at, rates


def _loaded(times: Floats, series: list[Series], values: Floats, losses: Losses) -> LoadedMetrics:
    examples = {why[0]: (name, why[1]) for name, why in reversed(losses.skipped.items())}
    for reason, (name, example) in list(examples.items())[:_MOST_REASONS_NOTED]:
        losses.notes.append(f"Left out {name!r}: {reason} ({example}).")
    kept = [at for at, one in enumerate(series) if one.name not in losses.skipped]
    if len(kept) < len(series):
        series, values = [series[at] for at in kept], values[kept]
    return LoadedMetrics(Window.of(times, series, values), losses)
