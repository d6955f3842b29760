"""Turns what a wall clock showed into Unix time, through changes of the clocks."""

import re
from datetime import UTC, tzinfo
from zoneinfo import ZoneInfo, available_timezones

import numpy as np
import pandas as pd

from rootward.model.arrays import Floats, Ints, Mask
from rootward.model.errors import InputError, suggest
from rootward.tables.dates import fixed_zone
from rootward.tables.table import cell_at

_HOUR, _DAY = 3600, 86400


def zone_named(name: str) -> tzinfo:
    """`Europe/Berlin` in any letter case, `UTC`, or an offset such as `+02:00` or `UTC+2`."""
    offset = re.sub(r"^(utc|gmt|z)", "", name.strip().lower())
    try:
        return fixed_zone(offset) if offset else UTC
    except ValueError:
        known = {zone.lower(): zone for zone in available_timezones()}
    if found := known.get(name.strip().lower().replace(" ", "_")):
        return ZoneInfo(found)
    hint = suggest(name, known.values(), most=1)
    raise InputError(f"{name!r} is not a time zone such as Europe/Berlin or +02:00{hint}")


def readings(wall: Floats, zone: tzinfo) -> tuple[Floats, Floats]:
    """The earlier and later Unix time of each; NaN for a time that the clocks skipped."""
    whole = np.floor(wall)
    index = pd.DatetimeIndex(whole.astype(np.int64).astype("datetime64[s]"))
    placed = (
        index.tz_localize(zone, ambiguous=np.full(len(wall), summer), nonexistent="NaT")
        for summer in (True, False)
    )
    one, other = (
        (times - pd.Timestamp(0, tz=UTC)).total_seconds().to_numpy() + wall - whole
        for times in placed
    )
    return np.minimum(one, other), np.maximum(one, other)


def localised(wall: Floats, zone: tzinfo, series: Ints, cells: "pd.Series") -> Floats:
    """Where an hour occurs twice, the order of each series' rows tells which is which."""
    early, late = readings(wall, zone)
    if (skipped := np.isnan(early)).any():
        raise InputError(
            f"{cell_at(cells, int(skipped.argmax()))} does not exist in {zone}, where the clocks "
            "went forward; check --timezone"
        )
    for day in np.unique(wall[early != late] // _DAY):
        fold = (early != late) & (wall // _DAY == day)
        second = _second_pass(wall, series, fold)
        if not second.any() and wall.min() == wall[fold].min():
            if fold.all():
                raise InputError(
                    f"{cell_at(cells, 0)} occurs twice in {zone}, where the clocks went back; "
                    "give --timezone as an offset such as +01:00"
                )
            second = fold
        early[second] = late[second]
    return early


def _second_pass(wall: Floats, series: Ints, fold: Mask) -> Mask:
    rows = np.flatnonzero(fold)[:: _direction(_steps(wall, series))]
    times = pd.Series(wall[rows])
    reached = times.groupby(series[rows]).cummax().groupby(series[rows]).shift()
    second = np.zeros(len(wall), bool)
    second[rows] = times <= reached
    return second


def _steps(wall: Floats, series: Ints) -> Floats:
    return np.asarray(pd.Series(wall).groupby(series).diff().fillna(0), np.float64)


def _direction(steps: Floats) -> int:
    return -1 if np.sign(steps).sum() < 0 else 1


def refuse_unexplained_fold(wall: Floats, series: Ints, cells: "pd.Series") -> None:
    """Times that run in order, but for an hour repeated at night, are not in UTC."""
    steps = _steps(wall, series)
    back = steps * _direction(steps) < 0
    if not back.any() or back.sum() > len(np.unique(series)):
        return
    step = np.median(np.abs(steps[steps != 0]))
    at_night = wall % _DAY <= 4 * _HOUR
    if (folded := back & at_night & np.isclose(np.abs(steps) + step, _HOUR, atol=step / 2)).any():
        raise InputError(
            f"{cell_at(cells, int(folded.argmax()))} starts an hour over again, as when clocks "
            "go back; name the table's zone with --timezone"
        )
