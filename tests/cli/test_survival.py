import json
import os

import pytest

from rootward.cli import main
from tests.support.lifetimes import disks

TABLE = disks(300).round(4)


@pytest.fixture
def survival(tmp_path, capsys):
    def run(*options, text=None):
        path = tmp_path / "disks.csv"
        path.write_text(text or TABLE.to_csv(index=False))
        code = main(["survival", str(path), "--duration", "age", "--event", "failed", *options])
        return code, *capsys.readouterr()

    return run


def test_json_has_the_fixed_fields(survival):
    code, out, _ = survival("--at", "0.5", "--json")
    result = json.loads(out)
    assert (code, result["direct_causes"]) == (0, ["heat", "make"])
    assert set(result["root_causes"]) == {"load", "aisle", "make"}
    assert {"source": "heat", "target": "failure", "directed": True} in result["edges"]
    heat = result["effects"][0]
    assert heat["variable"] == "heat"
    assert heat["interval"][0] < heat["log_hazard_ratio"] < heat["interval"][1]


def test_text_and_report(survival, tmp_path):
    _, out, _ = survival("--unit", "disk", "--report", str(tmp_path / "page.html"))
    assert out.startswith("Disks whose ")
    assert out.splitlines()[0] in (tmp_path / "page.html").read_text()
    assert "load acts through heat" in out
    assert "Root cause graph" in (tmp_path / "page.html").read_text()


def test_a_spreadsheet_export_gives_the_same_result(survival):
    saved = TABLE.assign(failed=TABLE.failed.map({0: "No", 1: "Yes"})).rename(
        columns={"age": "Age"}
    )
    text = "Disks, March\n\n" + saved.to_csv(sep=";", decimal=",")
    assert survival("--json", text=text) == survival("--json")


def test_what_the_user_knows(survival):
    _, out, _ = survival("--ignore", "noise,aisle", "--require", "Load -> heat", "--json")
    result = json.loads(out)
    assert result["variables"] == ["heat", "load", "make", "weight"]
    assert {"source": "load", "target": "heat", "directed": True} in result["edges"]


def test_categorical_codes_stay_as_written(survival):
    versions = TABLE.make.map({"acme": "1.1", "bolt": "1.10", "crux": "1.2"})
    text = TABLE.assign(make=versions).to_csv(index=False)
    _, out, _ = survival("--categorical", "make", text=text)
    assert "1.10 vs 1.1:" in out


def test_bad_input_exits_with_one_line(survival):
    code, out, err = survival("--ignore", "nosie")
    assert (code, out) == (2, "")
    assert err == "rootward: the table has no column 'nosie'; did you mean 'noise'?\n"


@pytest.mark.parametrize(
    ("report", "problem"),
    [
        ("disks.csv", "would overwrite the input"),
        ("link.html", "would overwrite the input"),
        ("missing/page.html", "there is no folder"),
        ("disks.csv/page.html", "there is no folder"),
        (".", "is a folder"),
        ("locked/page.html", "no permission"),
        ("locked.html", "no permission"),
    ],
)
def test_a_report_that_cannot_be_written_is_refused_before_the_study(
    survival, tmp_path, monkeypatch, report, problem
):
    (tmp_path / "link.html").symlink_to("disks.csv")
    (tmp_path / "locked").mkdir()
    (tmp_path / "locked.html").touch()
    # No mode keeps root out, and CI may run as root.
    monkeypatch.setattr(os, "access", lambda path, _: not path.name.startswith("locked"))
    # The study would refuse this table, with another message.
    code, _, err = survival("--report", str(tmp_path / report), text="age,failed\n1,1\n")
    assert (code, problem in err) == (2, True)


def test_a_study_that_fails_leaves_the_last_report(survival, tmp_path):
    (report := tmp_path / "page.html").write_text("earlier")
    code, _, _ = survival("--ignore", "nosie", "--report", str(report))
    assert (code, report.read_text()) == (2, "earlier")
