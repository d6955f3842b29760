import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

import rootward
from rootward.publish.pages.download import download_of
from rootward.publish.text.findings import FINDINGS
from rootward.publish.verdict_schema import verdict_schema
from tests.publish.pages.reports import named_everywhere, small_report

DOCS = Path(__file__).parents[2] / "docs"
PUBLISHED = json.loads((DOCS / "verdict.schema.json").read_text())
validator = Draft202012Validator(PUBLISHED)


def test_the_published_schema_is_current():
    Draft202012Validator.check_schema(PUBLISHED)
    regenerate = "python -m rootward.publish.verdict_schema > docs/verdict.schema.json"
    assert json.loads(verdict_schema()) == PUBLISHED, f"run: {regenerate}"


def test_every_field_is_described():
    for definition in (PUBLISHED, *PUBLISHED["$defs"].values()):
        fields = definition["properties"]
        assert [name for name in fields if "description" not in fields[name]] == []


@pytest.mark.process
def test_the_demos_verdicts_are_valid():
    command = [sys.executable, "-m", "rootward", "demo", "--json"]
    lines = subprocess.run(command, capture_output=True, check=True).stdout.splitlines()
    verdicts = [json.loads(line) for line in lines]
    assert {verdict["state"] for verdict in verdicts} == {"firing", "resolved"}
    for verdict in verdicts:
        validator.validate(verdict)


@pytest.mark.parametrize(
    ("status", "shape"),
    [("found", {}), ("inconclusive", {"fault": 0}), ("insufficient_data", {"normal": 4})],
)
def test_each_status_from_a_table_is_valid(status, shape, tmp_path):
    report, table = small_report(**shape), tmp_path / "table.csv"
    table.write_bytes(download_of(report).table.content)
    verdict = rootward.analyze(table, "web/request_seconds", report.verdict.onset).to_dict()
    assert verdict["status"] == status
    validator.validate(verdict)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda verdict: verdict.update(status="maybe"),
        lambda verdict: verdict.update(schema=2),
        lambda verdict: verdict.pop("id"),
        lambda verdict: verdict["ranking"][0].update(role="culprit"),
        lambda verdict: verdict["ranking"][0].update(kind="rack"),
        lambda verdict: verdict["ranking"][0].update(slice="acme"),
        lambda verdict: verdict["ranking"][0]["rollout"].update(time="noon"),
        lambda verdict: verdict["ranking"][0]["evidence"][0].update(before="5 ms"),
    ],
)
def test_a_wrong_verdict_is_invalid(spoil):
    verdict = named_everywhere("db").verdict.to_dict()
    validator.validate(verdict)
    spoil(verdict)
    assert not validator.is_valid(verdict)


def test_the_manual_lists_every_finding():
    section = (DOCS / "verdict.md").read_text().partition("## Findings")[2]
    assert set(re.findall(r"^\| `(\w+)` \|", section, re.MULTILINE)) == set(FINDINGS)


def test_the_manuals_example_is_valid():
    [example] = re.findall(r"```json\n(.*?)```", (DOCS / "verdict.md").read_text(), re.DOTALL)
    validator.validate(json.loads(example))
