import pytest

from tests.support.agent import json_lines, rootward, write_config
from tests.support.streams import LATENCY_SLO, replayed, slow_database

pytestmark = pytest.mark.process


def test_a_recorded_topic_replays_to_the_same_verdicts(cluster, tmp_path):
    topic, records = cluster.topic(), list(slow_database(rows=260))
    cluster.produce(topic, [*records, b"\xff\n"], codec="zstd")
    config = write_config(
        tmp_path, {"slos": [LATENCY_SLO]}, brokers=[cluster.address], topics=[topic]
    )
    path = tmp_path / "incident.jsonl.gz"

    assert "Recorded 1,821 records" in rootward("record", path, "--config", config).stderr
    result = rootward("replay", path, "--config", config, "--json")
    assert json_lines(result) == [verdict.to_dict() for verdict in replayed(records)[1]]
    assert f"topic {topic}, partition" in result.stderr

    again = rootward("record", path, "--config", config)
    assert (again.returncode, "exists" in again.stderr) == (2, True)


def test_a_wrong_topic_is_named_and_leaves_no_file(cluster, tmp_path):
    topic = cluster.topic()
    config = write_config(
        tmp_path, {"slos": [LATENCY_SLO]}, brokers=[cluster.address], topics=[topic + "x"]
    )
    result = rootward("record", tmp_path / "out", "--config", config)
    assert (result.returncode, f"did you mean '{topic}'" in result.stderr) == (2, True)
    assert not (tmp_path / "out").exists()
