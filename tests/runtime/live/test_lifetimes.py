from pathlib import Path

import pytest

from rootward.runtime.live.study_process import StudyProcess
from rootward.survival.tracking.explanation import subject_of
from tests.support.agent import Agent, json_lines, rootward
from tests.support.fleets import LIFETIMES, leaky_image, pod, series, stream
from tests.support.processes import eventually
from tests.support.streams import LATENCY_SLO, config, replayed

pytestmark = pytest.mark.process

TOKEN = "a-token-of-some-length"
SIGNED = {"headers": {"authorization": f"Bearer {TOKEN}"}}
AWKWARD = '<b>"a&b'


def quiet(start, end, *more):
    """Rows with only the old pods, and enough other series to keep the stream's time moving."""
    old = [pod("old", start, end, team=team) for team in (AWKWARD, "calm")]
    others = [series("up", range(start, end), host=str(number)) for number in range(50)]
    return stream(*old, *others, *more, rows=0)


def test_the_agent_publishes_the_graph_and_keeps_its_lifetimes_through_a_restart(cluster, tmp_path):
    metrics, verdicts, graphs = cluster.topic(), cluster.topic(1), cluster.topic(1)
    kafka = {"topics": [metrics], "verdict_topic": verdicts, "graph_topic": graphs}
    settings = {
        "slos": [LATENCY_SLO],
        "lateness": "2s",
        "scope_label": "team",
        "state_dir": "state",
        "http": {"token": TOKEN},
        "lifetimes": LIFETIMES | {"refresh_every": "1s"},
    }
    records = quiet(0, 100, leaky_image(team=AWKWARD), pod("p1", 8, 60, 16, team="calm"))
    cut = next(at for at, text in enumerate(records) if b"00:06:00Z" in text)

    def published():
        return {finding["scope"]: finding for finding in cluster.verdicts(graphs)}

    cluster.produce(metrics, records[:cut])
    with Agent(tmp_path, settings, brokers=[cluster.address], **kafka) as agent:
        eventually(lambda: len(published()) == 2)
        assert published()[AWKWARD]["status"] == "insufficient_data"
        assert agent.value("lifetime_status", status="insufficient_data") == 2
        assert agent.stop() == 0

        cluster.produce(metrics, records[cut:])
        agent.start()
        eventually(lambda: agent.value("records_total") == len(records) - cut)
        cluster.produce(metrics, quiet(100, 160))
        run, _ = replayed(records + quiet(100, 160), scope_label="team", lifetimes=LIFETIMES)
        expected = run.findings()[0]
        eventually(lambda: published()[AWKWARD]["census"]["failed"] == expected.census.failed)
        assert agent.value("dropped_total") == 0
        finding = published()[AWKWARD]
        assert (finding["schema"], finding["graph"]["root_causes"]) == (1, ["image"])
        assert finding["graph"]["edges"] == expected.graph.to_dict()["edges"]
        assert published()["calm"]["census"]["failed"] == 1
        assert not cluster.messages(verdicts)

        cause = {"scope": AWKWARD, "variable": "image", "level": "v2", "role": "root"}
        assert agent.value("lifetime_cause_log_hazard_ratio", **cause) > 0.5
        assert not agent.samples("lifetime_status", scope=AWKWARD, status="insufficient_data")
        assert "matplotlib" not in Path(f"/proc/{agent.process.pid}/maps").read_text()

        link = "lifetimes?scope=%3Cb%3E%22a%26b"
        assert f'href="{link}"' in agent.get("/", **SIGNED).text
        page = agent.get(f"/{link}", **SIGNED).text
        assert "Root cause: image." in page
        assert AWKWARD not in page
        assert "Too few failures" in agent.get("/lifetimes?scope=calm", **SIGNED).text
        assert agent.get("/lifetimes?scope=other", **SIGNED).status_code == 404
        for path in (f"/{link}", "/lifetimes.json?scope=calm"):
            assert agent.get(path).status_code == 401

        # More rows with no more failures: only the other scope's new failure is news.
        before = len(cluster.messages(graphs))
        cluster.produce(metrics, quiet(160, 220, pod("p2", 165, 200, 180, team="calm")))
        eventually(lambda: published()["calm"]["census"]["failed"] == 2)
        assert [finding["scope"] for finding in cluster.verdicts(graphs)[before:]] == ["calm"]


def test_a_study_past_its_time_limit_says_so():
    cohorts = replayed(stream(leaky_image()), lifetimes=LIFETIMES)[0].engine.lifetimes.cohorts()
    process = StudyProcess(subject_of(config(lifetimes=LIFETIMES).lifetimes), seconds=1)
    *done, last = process.findings(cohorts * 300)
    assert (last.status, last.graph) == ("failed", None)
    assert "time_limit" in last.reason
    assert all(finding.status == "found" for finding in done)


def test_the_demo_goes_through_a_broker(cluster, tmp_path):
    options = "--kafka", cluster.address, "--report", tmp_path / "report.html", "--json"
    [finding] = json_lines(rootward("demo", "--scenario", "crash-loop", *options))
    assert finding["graph"]["root_causes"] == ["image"]
