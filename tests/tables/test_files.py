import csv
import gzip
import io
import os
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from rootward.model.errors import InputError
from rootward.tables import limits
from rootward.tables.cleaning import tidied, with_numbers
from rootward.tables.files import read_table

T = 1767225600
CLEAN = f"time,a/x,b/y\n{T},1.5,1200\n{T + 15},2.5,900\n{T + 30},-3,1100\n"
EXPECTED = {"a/x": [1.5, 2.5, -3], "b/y": [1200, 900, 1100]}
HEADER, *ROWS = CLEAN.splitlines(keepends=True)
SEMICOLONS = CLEAN.replace(",", ";")
with_fixtures = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])

SAVED = {
    "excel": "\ufeffsep=;\r\n" + SEMICOLONS.replace("\n", "\r\n"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "gzip": gzip.compress(CLEAN.encode()),
    "old mac": CLEAN.replace("\n", "\r"),
    "bars": CLEAN.replace(",", "|"),
    "aligned": CLEAN.replace(",", "   "),
    "spaces": CLEAN.replace(",", " , "),
    "decimal comma": SEMICOLONS.replace(".", ","),
    "thousands points": SEMICOLONS.replace(".", ",").replace(";1200", ";1.200"),
    "thousands commas": CLEAN.replace(",1200", ',"1,200"'),
    "quoted decimal comma": CLEAN.replace("1.5", '"1,5"').replace("2.5", '"2,5"'),
    "title": "Checkout, last week\n\nDate,2026-01-01\n" + CLEAN,
    "padded title": "Report,,\n,,\n" + CLEAN,
    "units row": HEADER + "s,ms,count\n" + "".join(ROWS),
    "empty rows": HEADER + "\n,,\n  \n".join(ROWS) + ",,\n\n",
    "footer": CLEAN + "Total,1,3200\n\nExported by ops\n",
    "comments": "# from the lab\n" + HEADER + "# restarted\n".join(ROWS),
    "commented header": "# " + CLEAN,
    "fence": f"```csv\n{CLEAN}```\n",
    "header case": CLEAN.replace("time,a/x", " TIME , a/x "),
    "timestamp": CLEAN.replace("time", "@timestamp"),
    "newest first": HEADER + "".join(reversed(ROWS)),
    "two exports joined": HEADER + "".join(ROWS[:2]) + HEADER + "".join(ROWS[1:]),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator in rows": HEADER + "".join(ROWS).replace("\n", ",\n"),
    "row numbers": pd.read_csv(io.StringIO(CLEAN)).to_csv(),
    "unnamed time": CLEAN.removeprefix("time"),
    "cut off": CLEAN + f"{T + 45},7",
}


@pytest.mark.parametrize("form", SAVED)
def test_a_saved_file_reads_as_the_clean_one(read, form):
    found = read(SAVED[form])
    assert found.has(EXPECTED)
    assert (found.times, found.skipped) == ([T, T + 15, T + 30], {})


def test_grafanas_export(read):
    found = read(
        '\ufeff"Time","heat{job=""oven"", zone=""eu""}","queue depth","wait"\r\n'
        f"{T}000,181.5,3,950 ms\r\n{T + 15}000,,4,1.2 s"
    )
    heat = 'heat{job="oven",zone="eu"}'
    assert found.has({heat: [181.5, np.nan], "queue depth": [3, 4], "wait": [0.95, 1.2]})
    assert (found.times, found.series[heat].service) == ([T, T + 15], "oven")


def test_services_in_a_row_above_their_metrics(read):
    found = read(f",a,,b\ntime,x,y,x\n{T},1,2,3\n")
    assert found.has({"a/x": [1], "a/y": [2], "b/x": [3]})


def test_series_named_like_a_comment_or_a_total_are_kept(read):
    rows = [f"{name};{T + n};{n}\n" for name in ("# of calls", "Total") for n in (1, 2)]
    assert read("Series;Time;Value\n" + "".join(rows)).has({"# of calls": [1, 2], "Total": [1, 2]})


def test_labels_typed_without_quotes(read):
    assert read(f'time,up{{a="1",b="2"}},x\n{T},1,2\n').has({'up{a="1",b="2"}': [1], "x": [2]})


def test_columns_with_one_name(read):
    found = read(f'time,x,x,x,up{{a="1"}},up{{a="1"}}\n{T},1,1,2,3,4\n')
    assert found.has({"x": [1], "x (2)": [2], 'up{a="1"}': [3], 'up{a="1",copy="2"}': [4]})


def test_text_is_skipped_and_stray_cells_are_named(read):
    found = read(f"time,x,note\n{T},1,fine\n{T + 1},about 2,bad\n{T + 2},n/a,ok\n{T + 3},4,\n")
    assert found.has({"x": [1, np.nan, np.nan, 4]})
    assert found.skipped == {"note": ("text, not numbers", "line 2: 'fine'")}
    assert "1, the first in 'x', line 3: 'about 2'" in found.notes


def test_options_settle_what_is_ambiguous(read):
    text = f"time;é\n{T};1,234\n".encode("cp1252")
    assert read(text, encoding="windows-1252", decimal=",").has({"é": [1.234]})
    assert read(text, encoding="latin1", decimal=".").has({"é": [1234]})


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("", "no table"),
        (HEADER, "no rows"),
        ("".join(ROWS), "no header"),
        ("a,b\n1,2\n", "needs a `time` column"),
        (f"time,note\n{T},fine\n", "no column of numbers"),
        (f"time;x\n{T};1\n{T + 1};1,234\n", r"line 3: '1,234'.*--decimal"),
        (CLEAN.replace("1.5", "1,5"), "line 2 has more cells"),
        (CLEAN + ROWS[0] * 300 + ROWS[0].replace(".", ",") + ROWS[0], "line 305 has more cells"),
        (CLEAN.replace("2.5", '"2.5'), "line 3 opens a quote"),
        (f"Time,a,Time,b\n{T},1,{T + 1},2\n", "several 'Time' columns"),
        ("time,é\n".encode("cp1252"), "--encoding"),
        ("time,x\n" + "".join(f"1.76723E+12,{n}\n" for n in range(30)), "times were rounded"),
        (f"time;x\n{T};980\n{T + 1};1.020\n", r"line 3: '1.020'.*--decimal"),
        (b"\0\0\0", "not text"),
        (b"PK\x03\x04", "save the table as CSV"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-9], "cut off"),
        (b"PAR1 and no more", "Parquet"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_refusal_names_the_cause(read, content, expected):
    with pytest.raises(InputError, match=expected):
        read(content)


def test_limits_hold_after_decompression(read, monkeypatch):
    monkeypatch.setattr(limits, "MOST_BYTES", 2**20)
    with pytest.raises(InputError, match="more than the 1 MiB"):
        read(gzip.compress(CLEAN.encode() + b"\n" * 2**21))
    monkeypatch.setattr(limits, "MOST_CELLS", 8)
    with pytest.raises(InputError, match="3 rows by 3 columns"):
        read(CLEAN)


def test_parquet_with_a_time_index(read, monkeypatch):
    if not os.environ.get("CI"):
        pytest.importorskip("pyarrow")
    table = pd.read_csv(io.StringIO(CLEAN))
    table.index = pd.to_datetime(table.pop("time"), unit="s", utc=True)
    found = read(table.to_parquet())
    assert found.has(EXPECTED)
    assert found.times[0] == T
    monkeypatch.setattr(limits, "MOST_CELLS", 8)
    with pytest.raises(InputError, match="cells allowed"):
        read(table.to_parquet())


def test_a_table_without_times_is_cleaned_alike(tmp_path):
    (tmp_path / "disks.csv").write_text("Disks\n\n days ;batch\n1.200,5;old\n\n7;new\nTotal;1207\n")
    table = with_numbers(tidied(read_table(tmp_path / "disks.csv")))
    assert table.frame.to_dict("list") == {"days": [1200.5, 7], "batch": ["old", "new"]}
    assert list(table.text) == ["batch"]


@with_fixtures
@given(
    names=st.lists(
        st.from_regex(r'[a-z]{2}[a-z ,;|"é]*_m', fullmatch=True),
        min_size=1,
        max_size=4,
        unique=True,
    ),
    separator=st.sampled_from(",;\t|"),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    mark=st.sampled_from(".,"),
    title=st.sampled_from(["", "Report\n", "From, to; and | more\n\n"]),
    seed=st.integers(0, 1000),
)
def test_any_dialect_round_trips(read, names, separator, ending, mark, title, seed):
    values = np.random.default_rng(seed).normal(0, 1000, (len(names), 6)).round(2)
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator=ending)
    writer.writerow(["time", *names])
    for row, cells in enumerate(values.T):
        writer.writerow([T + row, *(str(cell).replace(".", mark) for cell in cells)])
    assert read(title + text.getvalue()).has(dict(zip(names, values, strict=True)))


@with_fixtures
@given(st.lists(st.tuples(st.integers(0, len(CLEAN)), st.text(',;"\n\r -.e0:/{}%é\t', max_size=4))))
def test_a_damaged_file_is_read_or_refused(read, edits):
    text = CLEAN
    for at, insertion in edits:
        text = text[:at] + insertion + text[at + 1 :]
    with suppress(InputError):
        found = read(text)
        assert (np.diff(found.times) > 0).all()
        assert all(len(values) == len(found.times) for values in found.values.values())
