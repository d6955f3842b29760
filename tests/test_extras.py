"""Each hint to install something names an extra that exists, by a path and not by name."""

import re
import sys
import tomllib
from pathlib import Path

import pandas as pd
import pytest

import rootward
from rootward.cli import main
from tests.support.agent import write_config
from tests.support.streams import LATENCY_SLO

ROOT = Path(__file__).parents[1]
EXTRAS = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]


def test_parquet_without_its_package_gives_the_command(tmp_path, monkeypatch):
    pd.DataFrame({"time": [0], "latency": [1]}).to_parquet(tmp_path / "table.parquet")
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    with pytest.raises(rootward.InputError, match=re.escape("pip install '.[parquet]'")):
        rootward.analyze(tmp_path / "table.parquet", "latency")


def test_the_fast_client_without_its_package_gives_the_command(tmp_path, monkeypatch, capsys):
    config = write_config(tmp_path, {"slos": [LATENCY_SLO]}, client="confluent-kafka")
    monkeypatch.setitem(sys.modules, "confluent_kafka", None)
    assert main(["check", "--config", str(config)]) == 2
    assert "pip install '.[fast]'" in capsys.readouterr().err


def test_the_docs_install_only_extras_that_exist():
    text = "".join(path.read_text() for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")])
    named = set(re.findall(r"pip install '?(\S*)\[(\w+)\]", text))
    assert named == {(".", extra) for extra in EXTRAS}
