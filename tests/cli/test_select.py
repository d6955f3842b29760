import json

import pytest

import rootward
from rootward.cli import main
from tests.support.family import family


@pytest.fixture
def run(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    family().assign(**{"flat\x1b[2J": 1}).to_csv("source.csv", sep=";", decimal=",")
    family(seed=1, fixed=["son"]).drop(columns="y").to_csv("target.csv", index=False)

    def running(*arguments):
        return main(["select", "source.csv", *arguments]), *capsys.readouterr()

    return running


def test_json_is_what_the_function_gives(run):
    code, out, _ = run("--outcome", "Y", "--target", "target.csv", "--json")
    assert (code, json.loads(out)["dropped"]) == (0, ["son"])
    assert json.loads(out) == rootward.select("source.csv", "y", target="target.csv").to_dict()


def test_people_see_each_features_relation_and_what_was_dropped(run):
    _, out, _ = run("--outcome", "y", "--target", "target.csv")
    kept, dropped = out.split("Dropped")
    assert kept.startswith("y: 4 features selected by SCFE, from 2,000 rows")
    assert dropped.splitlines()[1].split()[:2] == ["son", "child"]
    assert "\x1b" not in out


def test_a_small_k_shows_the_rest_of_the_blanket(run):
    _, out, _ = run("--outcome", "y", "--k", "4")
    assert out.split("Also in the Markov blanket:")[1].split()[:2] == ["spouse", "spouse"]


def test_bad_input_is_one_line(run):
    assert run("--outcome", "sun", "--k", "2") == (
        2,
        "",
        "rootward: no column is named 'sun'; did you mean 'son'?\n",
    )
