"""A report's files and command give its verdict again."""

import io
import json
import shlex
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from msgspec import structs

from rootward.baseline.window import Window
from rootward.cli import main
from rootward.diagnose.extracts import keeping
from rootward.engine import analyst
from rootward.ingest.recording import batched
from rootward.model.series import Series
from rootward.publish.pages import download, report_page
from rootward.publish.pages.download import download_of
from rootward.publish.pages.download_drafts import MOST_BYTES
from rootward.runtime.replay import Replay
from rootward.simulate.cluster.runs import shop_run
from tests.publish.pages.reports import START, report_of, small_report, verdict_from
from tests.publish.pages.scenarios import firing
from tests.support.cluster import replay_of
from tests.support.downloads import (
    AGREES,
    analysed_again,
    answer,
    command_in,
    printed_verdict,
    save_links,
)
from tests.support.live_engine import LiveRun
from tests.support.streams import T, config, replayed, slow_database
from tests.support.unruly import STEP, Producer, arrivals

ROWS, ONSET = 230, 200
WEB = 'latency{service="web"}'
SCENARIOS = {
    "node-down": ("node", "down"),
    "zone-network": ("zone", "network"),
    "bad-rollout": ("service", "rollout"),
    "traffic-surge": ("traffic", "traffic_surge"),
    "slow-dependency": ("dependency", "at_or_behind"),
}


def assert_reproduced(page, verdict):
    again = analysed_again(page)
    assert AGREES in page
    assert (answer(again), again.onset) == (answer(verdict), verdict.onset)
    assert [e.finding for e in again.ranking[:1]] == [e.finding for e in verdict.ranking[:1]]
    return again


@pytest.fixture
def analysed(tmp_path):
    """The page and verdict of a table in which web calls api, which calls a slow db."""

    def run(*options, fault=0.2, first=START):
        rng = np.random.default_rng(0)
        db = rng.normal(0.01, 0.001, ROWS) + fault * (np.arange(ROWS) >= ONSET)
        api = 0.02 + db + rng.normal(0, 0.001, ROWS)
        columns = {
            "time": first + 15 * np.arange(ROWS),
            WEB: 0.05 + api + rng.normal(0, 0.001, ROWS),
            'latency{service="api"}': api,
            'wait{__unit__="ms",service="db"}': 1000 * db,
            'requests_total{service="web"}': rng.poisson(300, ROWS).cumsum(),
        }
        pd.DataFrame(columns).to_csv(tmp_path / "table.csv", index=False)
        (tmp_path / "calls.csv").write_text("caller,callee\nweb,api\napi,db\n")
        words = ["analyze", tmp_path / "table.csv", "--graph", tmp_path / "calls.csv"]
        words += ["--outcome", WEB, "--report", tmp_path / "report.html", *options]
        verdict = printed_verdict(words)
        return (tmp_path / "report.html").read_text("utf-8"), verdict

    return run


@pytest.mark.parametrize(
    "options",
    [
        (),
        ("--incident-start", START + 15 * ONSET - 7),
        ("--method", "shift"),
        ("--method", "crrc", "--ancestors", "regression"),
    ],
)
def test_a_table_gives_the_very_same_ranking(analysed, options):
    page, verdict = analysed(*options)
    assert assert_reproduced(page, verdict).ranking == verdict.ranking != ()


def test_the_graph_and_the_units_come_back(analysed):
    db = analysed_again(analysed()[0]).ranking[0]
    assert (db.path, db.evidence[0].unit) == (("db", "api", "web"), "ms")


@pytest.mark.parametrize("options", [(), ("--incident-start", START + 15 * ONSET)])
def test_an_inconclusive_verdict_stays_so(analysed, options):
    page, verdict = analysed(*options, fault=0)
    assert assert_reproduced(page, verdict).status == "inconclusive"


def test_times_may_count_from_the_start(analysed):
    page, verdict = analysed("--incident-start", 15 * ONSET, first=0)
    assert assert_reproduced(page, verdict).onset == 15 * ONSET


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_a_stream_gives_the_same_answer_from_all_its_series(scenario):
    report = firing(scenario)
    again = assert_reproduced(report_page(report), report.verdict)
    assert (again.ranking[0].kind, again.ranking[0].finding) == SCENARIOS[scenario]
    assert again.ranking[0].rollout == report.verdict.ranking[0].rollout
    assert download_of(report).is_whole


@pytest.mark.parametrize("scenario", [*SCENARIOS, "retry-storm"])
def test_and_from_a_third_of_them(scenario, monkeypatch):
    monkeypatch.setattr(keeping, "MOST_HELD_CELLS", 80_000)
    replay = replay_of(shop_run(scenario, 4))
    verdict = next(replay.verdicts([]))
    report = replay.analyst.reports[verdict.id]
    assert_reproduced(page := report_page(report), verdict)
    assert report.extract.differences.nbytes <= 4 * 80_000
    assert "is an extract" in page


def test_a_doubt_about_late_samples_is_raised_again():
    live = LiveRun()
    for row, records in enumerate(arrivals(faulty=range(162, 222), db=Producer(every=20))):
        live.poll(records)
        live.idle(T + STEP * row)
        if live.verdicts:
            break
    [report] = live.run.analyst.reports.values()
    assert "waiting for db" in assert_reproduced(report_page(report), report.verdict).reason


def test_an_earlier_incident_stays_out_of_the_baseline():
    run, _ = replayed(slow_database(330, faulty={*range(40, 100), *range(260, 290)}))
    _, second = run.analyst.reports.values()
    assert json.loads(download_of(second).context.content)["earlier_incidents"]
    again = assert_reproduced(report_page(second), second.verdict)
    assert again.confidence == second.verdict.confidence


def test_the_download_ends_at_the_analysis_while_the_charts_go_on():
    run, _ = replayed(slow_database(260))
    [report] = run.analyst.reports.values()
    table = pd.read_csv(io.BytesIO(download_of(report).table.content))
    assert table["time"].iloc[-1] == report.verdict.analysed < report.chart_data.times[-1]


def test_a_restart_keeps_the_download(tmp_path):
    live = LiveRun()
    live.poll([*slow_database()])
    [before] = map(report_page, live.run.analyst.reports.values())
    live.restart(tmp_path / "snapshot.npz")
    assert [*map(report_page, live.run.analyst.reports.values())] == [before]
    assert AGREES in before


def test_the_answer_comes_from_the_table(tmp_path):
    page = report_page(small_report())
    table, context = save_links(page, tmp_path)
    pd.read_csv(table).drop(columns="db/disk_wait_seconds").to_csv(table, index=False)
    again = printed_verdict(["analyze", table, "--context", context, *command_in(page).split()[5:]])
    assert "db" not in [entry.service for entry in again.ranking]


def test_a_report_can_be_made_of_a_download(tmp_path):
    report = firing("node-down")
    again = analysed_again(report_page(report), "--report", tmp_path / "again.html")
    assert_reproduced((tmp_path / "again.html").read_text("utf-8"), again)


def test_the_page_says_when_its_files_disagree():
    report = small_report()
    page = report_page(structs.replace(report, extract=small_report(fault=0).extract))
    assert "do not reproduce the verdict" in page
    assert AGREES not in page


def test_the_files_are_analysed_once_however_often_the_page_is_made(monkeypatch):
    analyses, analyse, report = [], download.analyse, small_report()
    monkeypatch.setattr(download, "analyse", lambda inputs: analyses.append(1) or analyse(inputs))
    for revision in (1, 2):
        verdict = structs.replace(report.verdict, revision=revision)
        report_page(structs.replace(report, verdict=verdict))
    assert len(analyses) == 1


def test_a_verdict_goes_out_even_if_its_data_cannot_be_kept(monkeypatch):
    monkeypatch.setattr(analyst, "extract_to_hold", lambda _: 1 / 0)
    replay = Replay(config())
    verdict = next(replay.verdicts(batched(slow_database(), "test")))
    assert (verdict.status, replay.analyst.failures) == ("found", 1)
    assert "Download" not in report_page(replay.analyst.reports[verdict.id])


@pytest.mark.parametrize(("count", "rows"), [(40, 50_000), (3000, 400)])
def test_a_download_is_bounded(count, rows):
    series = [Series(f"s{n}/cpu", f"s{n}", "cpu") for n in range(count)]
    values = np.random.default_rng(0).normal(10, 1, (count, rows))
    values[[0, -1], rows * 3 // 5 :] += 20
    times = START + 15.0 * np.arange(rows)
    report = report_of(Window.of(times, series, values), "s0/cpu", times[rows * 3 // 5])
    files = download_of(report)
    assert MOST_BYTES / 2 < files.table.size + files.context.size <= MOST_BYTES
    table = pd.read_csv(io.BytesIO(files.table.content))
    assert (table.shape, table.columns[1]) == ((files.rows, files.series + 1), "s0/cpu")
    assert files.out_of == (count, rows)
    assert_reproduced(report_page(report), report.verdict)


@pytest.mark.parametrize(
    ("spoilt", "old", "new", "message"),
    [
        (0, b"db/disk", b"other/disk", "another table's"),
        (0, b"\n1767225615,", b"\nnoon,", "as it was downloaded"),
        (0, b"\n1767225615,", b"\n1,", "as it was downloaded"),
        (0, b"\n1767225615,", b"\n1767225615,1,", "as it was downloaded"),
        (0, b",", b";", "as it was downloaded"),
        (1, b'"format":1', b'"format":2', "format"),
        (1, b"{", b"", "not that of a report's download"),
        (1, b'"service":"db"', b'"service":"db","version_label":"v"', "no label 'v'"),
    ],
)
def test_a_spoilt_file_is_refused_in_one_line(
    spoilt, old, new, message, tmp_path, capsys, monkeypatch
):
    page = report_page(small_report())
    file = save_links(page, tmp_path)[spoilt]
    file.write_bytes(file.read_bytes().replace(old, new))
    monkeypatch.chdir(tmp_path)
    assert main(shlex.split(command_in(page))[1:]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert message in line


def test_a_context_has_its_own_graph(capsys):
    assert main(["analyze", "t.csv", "--context", "c.json", "--graph", "g", "--outcome", "x"]) == 2
    assert "--graph does not go with --context" in capsys.readouterr().err


@pytest.mark.process
def test_the_command_runs_in_a_shell_and_does_nothing_else(tmp_path):
    name = "-$(touch a)`touch b`'; touch c #\ntouch d"
    report = small_report(id=f"../{name}")
    outcome, *others = report.extract.series
    extract = replace(report.extract, series=(structs.replace(outcome, service=name), *others))
    page = report_page(structs.replace(report, extract=extract))
    files = save_links(page, tmp_path)
    assert verdict_from(command_in(page), tmp_path)["ranking"][0]["service"] == "db"
    assert {*tmp_path.iterdir()} == {*files}


@pytest.mark.process
@pytest.mark.xdist_group("browser")
def test_in_a_browser_the_links_and_the_command_give_the_verdict(show, tmp_path):
    report = firing("node-down")
    with show(report_page(report)) as page:
        for name in ("Download the table", "Download the context"):
            with page.expect_download() as saved:
                page.get_by_role("link", name=name).click()
            saved.value.save_as(tmp_path / saved.value.suggested_filename)
        again = verdict_from(page.get_by_label("Command").inner_text(), tmp_path)
    first = report.verdict.ranking[0]
    assert (again["status"], again["ranking"][0]["service"]) == ("found", first.service)
