from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rootward.model.errors import InputError
from rootward.tables.timestamps import Calendar

MOMENT = datetime(2026, 1, 31, 14, 5, tzinfo=UTC).timestamp()


def table(times):
    return "time;x\n" + "".join(f"{time};{row}\n" for row, time in enumerate(times))


@pytest.mark.parametrize(
    "written",
    [
        *(MOMENT, int(MOMENT) * 1000, f"{MOMENT:.0f}000000000", f"{MOMENT:,.0f}", "46053.586806"),
        *("2026-01-31 14:05", "2026-01-31t14:05:00z", "2026-01-31T16:05+02:00", "20260131140500"),
        *("31/01/2026 14:05", "1/31/2026 2:05 PM", "1/31/26 14:05", "31.01.2026 14:05:00"),
        *("2026/1/31 14:05", "31 Jan 2026 14:05", "31-Jan-26 14:05", "Jan 31, 2026 @ 14:05:00.000"),
        *("Sat, 31 Jan 2026 14:05:00 GMT", "Sat Jan 31 14:05:00 UTC 2026", "2026年1月31日 14:05"),
        *("Sat Jan 31 2026 15:05:00 GMT+0100 (Central European Time)", "2026-01-31 9:05 UTC-5"),
        *("2026-01-31 15:05:00 +0100 CET", "31/Jan/2026:14:05:00 +0000"),
        *(datetime(2026, 1, 31, 14, 5), pd.Timestamp("2026-01-31 23:05", tz="Asia/Tokyo")),
    ],
)
def test_spellings_of_one_moment(written):
    assert Calendar().moment(written, "it") == MOMENT


@pytest.mark.parametrize("written", ["noon", "14:05", "2026-02-30", "Jan 31", "", np.nan, 1e300])
def test_what_is_not_a_time(written):
    with pytest.raises(InputError, match="neither"):
        Calendar().moment(written, "it")


@given(
    st.datetimes(datetime(2000, 1, 1), datetime(2099, 1, 1)),
    st.sampled_from(
        [
            ("%d/%m/%Y %H:%M:%S", "dmy"),
            ("%m/%d/%y %I:%M:%S %p", "mdy"),
            ("%y-%m-%d %H:%M:%S", "ymd"),
            ("%d.%m.%Y, %H:%M:%S", None),
            ("%A %d %B %Y %H:%M:%S", None),
            ("%b %d %H:%M:%S %Y", None),
        ]
    ),
)
def test_any_date_round_trips(moment, spelling):
    expected = moment.replace(microsecond=0, tzinfo=UTC).timestamp()
    assert Calendar(order=spelling[1]).moment(moment.strftime(spelling[0]), "it") == expected


def test_day_and_month_are_not_guessed(read):
    text = table(["01/02/2026 10:00", "01/02/2026 10:01"])
    with pytest.raises(InputError, match=r"line 2: '01/02/2026 10:00'.*--date-order dmy or mdy"):
        read(text)
    assert read(text, order="dmy").times[0] - read(text, order="mdy").times[0] == 30 * 86400


@pytest.mark.parametrize("days", [("01/02", "02/02"), ("02/01", "02/02")])
def test_midnight_shows_which_is_the_day(read, days):
    times = read(table([f"{days[0]}/2026 23:59", f"{days[1]}/2026 00:00"])).times
    assert times == [datetime(2026, 2, 2, tzinfo=UTC).timestamp() + n for n in (-60, 0)]


def test_date_and_time_in_separate_columns(read):
    assert read("Date,Time,x\n31/01/2026,14:05:00,1\n").times == [MOMENT]


def test_a_zone_in_the_header_wins(read):
    assert read("Time (UTC+2),x\n2026-01-31 16:05,1\n", "Asia/Tokyo").times == [MOMENT]


def test_a_metric_called_time_is_not_taken_for_the_clock(read):
    assert read(f"timestamp,time\n{MOMENT},0.2\n").has({"time": [0.2]})


def test_dates_under_a_name_in_another_language(read):
    assert read("Zeit;x\n31.01.2026 14:05;1\n").times == [MOMENT]


@pytest.mark.parametrize("zone", ["Europe/Berlin", "europe/berlin", "+01:00", "UTC+1"])
def test_the_zone_covers_only_times_without_one(read, zone):
    assert read(table(["2026-01-31 15:05", "2026-01-31T14:06Z"]), zone).times == [
        MOMENT,
        MOMENT + 60,
    ]


@pytest.fixture
def autumn():
    return pd.date_range("2025-10-25 23:00", periods=16, freq="15min", tz="UTC")


@pytest.mark.parametrize("rows", [slice(None), slice(None, None, -1), slice(7), slice(9, None)])
def test_the_hour_that_occurs_twice(read, autumn, rows):
    times = autumn[rows]
    found = read(table(times.tz_convert("Europe/Berlin").tz_localize(None)), "Europe/Berlin")
    assert found.times == sorted(time.timestamp() for time in times)
    assert found.has({"x": times.argsort()})


def test_each_series_of_a_long_table_passes_the_fold(read, autumn):
    wall = autumn.tz_convert("Europe/Berlin").tz_localize(None)
    wide = pd.DataFrame({"time": wall, "a/x": range(16), "b/x": range(16, 32)})
    found = read(wide.melt("time"), "Europe/Berlin")
    assert found.has({"a/x": range(16), "b/x": range(16, 32)})


def test_a_fold_asks_for_the_zone(read, autumn):
    with pytest.raises(InputError, match=r"line 10.*--timezone"):
        read(table(autumn.tz_convert("Europe/Berlin").tz_localize(None)))


def test_an_abbreviation_needs_its_place():
    assert Calendar("Europe/Berlin").moment("2026-01-31 15:05 CET", "it") == MOMENT
    with pytest.raises(InputError, match=r"CET.*--timezone"):
        Calendar().moment("2026-01-31 15:05 CET", "it")


@pytest.mark.parametrize(
    ("zone", "written", "expected"),
    [
        ("Europe/Berlin", "2025-10-26 02:30", "occurs twice"),
        ("Europe/Berlin", "2026-03-29 02:30", "does not exist"),
        ("Europe/Berln", "2026-01-01", "did you mean 'Europe/Berlin'"),
    ],
)
def test_refusals_about_zones(zone, written, expected):
    with pytest.raises(InputError, match=expected):
        Calendar(zone).moment(written, "it")


def test_a_few_rows_without_a_time_are_left_out(read):
    found = read(table([MOMENT, "restart", MOMENT + 1]))
    assert found.has({"x": [0, 2]})
    assert "line 3: 'restart'" in found.notes
    with pytest.raises(InputError, match="line 2: '14:05' is neither"):
        read(table(["14:05", "14:06"]))
