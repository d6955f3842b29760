import json
import os
import pty
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import rootward
from rootward.cli import main

T, ROWS = 1767225600, 230
START = T + 200 * 15
TIMES = T + 15 * np.arange(ROWS)


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    wait = rng.normal(0.01, 0.001, ROWS) + 0.2 * (TIMES >= START)
    columns = {
        "time": TIMES,
        'latency{team="shop",service="web"}': 0.1 + wait + rng.normal(0, 0.001, ROWS),
        'disk_wait_seconds{team="storage",service="db"}': wait,
        'cpu{team="shop",service="cache"}': rng.normal(1, 0.1, ROWS),
        'cpu{team="shop",service="web"}': rng.normal(1, 0.1, ROWS),
    }
    return pd.DataFrame(columns)


@pytest.fixture
def run(tmp_path, capsys):
    def running(table, *arguments):
        table.to_csv(tmp_path / "table.csv", index=False)
        code = main(["analyze", str(tmp_path / "table.csv"), *arguments])
        return code, *capsys.readouterr()

    return running


def in_athens(table):
    return table.assign(time=pd.to_datetime(TIMES + 7200, unit="s"))


@pytest.mark.parametrize(
    "outcome",
    ['latency{team="shop", service="web"}', 'latency{service="web"}', "latency", "Web/Latency"],
)
def test_ways_to_name_the_outcome(table, outcome):
    verdict = rootward.analyze(table, outcome, START)
    assert verdict.outcome.name == 'latency{service="web",team="shop"}'
    assert verdict.ranking[0].service == "db"


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["--outcome", "cpu"], "matches 2"),
        (["--outcome", "latncy"], "did you mean 'latency"),
        (["--outcome", "note"], "text, not numbers (line 2: 'fine')"),
        (["--outcome", "latency", "--timezone", "Mars"], "'Mars' is not a time zone"),
        (["--outcome", "latency", "--encoding", "runes"], "'runes' is not an encoding"),
        (["--outcome", "latency", "--query", "up"], "--query goes with --prometheus"),
    ],
)
def test_bad_input_exits_2_with_one_line(run, table, arguments, expected):
    code, out, error = run(table.assign(note="fine"), *arguments)
    assert (code, out, error.count("\n")) == (2, "", 1)
    assert expected in error


def test_a_header_in_capitals_keeps_its_services(table):
    verdict = rootward.analyze(table.rename(columns=str.upper), 'latency{service="web"}', START)
    assert verdict.ranking[0].service == "DB"


def test_an_outcome_that_two_columns_claim_is_refused(table):
    with pytest.raises(rootward.InputError, match="several different columns"):
        rootward.analyze(table.set_axis(["time", "a", "a", "b", "c"], axis=1), "a")


@pytest.mark.parametrize("start", ["2026-01-01 02:50", "2026-01-01T00:50Z"])
def test_the_zone_covers_the_table_and_the_start(run, table, start):
    options = ["--outcome", "latency", "--incident-start", start, "--timezone", "Europe/Athens"]
    code, out, error = run(in_athens(table), *options, "--json")
    assert (code, json.loads(out)["onset"]) == (0, START)
    assert "Europe/Athens" in error
    verdict = rootward.analyze(in_athens(table), "latency", start, timezone="Europe/Athens")
    assert verdict.onset == START


def test_the_assumed_zone_is_stated(run, table):
    assert "read as UTC" in run(in_athens(table), "--outcome", "latency")[1]
    assert "read as" not in run(table, "--outcome", "latency")[1]
    code, _, error = run(in_athens(table), "--outcome", "latency", "--incident-start", str(START))
    assert code == 2
    assert all(part in error for part in ("outside the data", "read as UTC", "--timezone"))


def test_another_label_can_name_the_service(run, table):
    _, out, _ = run(table, "--outcome", "latency", "--service-label", "team", "--json")
    assert json.loads(out)["ranking"][0]["service"] == "storage"


def test_text_columns_are_listed_and_change_nothing_else(table):
    clean, noted = (rootward.analyze(t, "latency", START) for t in (table, table.assign(by="me")))
    assert noted.ranking == clean.ranking
    assert [skipped.examples for skipped in noted.skipped] == [("by",)]


def test_the_outcome_may_be_derived_from_raw_buckets(table):
    fast = np.random.default_rng(0).binomial(1000, np.where(TIMES >= START, 0.5, 0.999))
    for bound, counts in {"0.1": fast, "0.5": 1000, "+Inf": 1000}.items():
        name = f'request_seconds_bucket{{service="web",le="{bound}"}}'
        table[name] = np.cumsum(np.broadcast_to(counts, ROWS))
    verdict = rootward.analyze(table, 'request_seconds:p99{service="web"}', START)
    assert (verdict.outcome.before, verdict.outcome.after) == pytest.approx((0.1, 0.49), abs=0.01)
    assert verdict.ranking[0].service == "db"


def test_a_report_is_written_but_never_over_the_table(run, table, tmp_path):
    assert run(table, "--outcome", "latency", "--report", str(tmp_path / "report.html"))[0] == 0
    assert "disk_wait_seconds" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert run(table, "--outcome", "latency", "--report", str(tmp_path / "table.csv"))[0] == 2
    assert (tmp_path / "table.csv").read_text().startswith("time,")


@pytest.mark.process
def test_progress_shows_only_on_a_terminal(run, table, tmp_path):
    assert run(table, "--outcome", "latency", "--json")[2] == ""
    screen, terminal = pty.openpty()
    command = ["analyze", tmp_path / "table.csv", "--outcome", "latency", "--json"]
    done = subprocess.run(
        [sys.executable, "-m", "rootward", *command],
        stdout=subprocess.PIPE,
        stderr=terminal,
        env=os.environ | {"TERM": "xterm"},
        timeout=60,
    )
    os.close(terminal)
    assert b"Reading table.csv" in os.read(screen, 4096)
    os.close(screen)
    assert json.loads(done.stdout)["status"] == "found"
