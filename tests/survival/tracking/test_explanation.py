import re

import numpy as np
import pytest
from msgspec import ValidationError

from rootward.ingest.recording import batched
from rootward.runtime.replay import Replay
from rootward.simulate import crash_loop
from rootward.survival.tracking.covariates import MOST_COVARIATES, covariates
from rootward.survival.tracking.units import Profile
from tests.support.agent import json_lines, rootward, write_config
from tests.support.fleets import LIFETIMES, leaky_image, pod, start, stream
from tests.support.streams import LATENCY_SLO, config, replayed


def finding_of(records, **settings):
    [finding] = replayed(records, **{"lifetimes": LIFETIMES} | settings)[0].findings()
    return finding


@pytest.mark.process
def test_the_demo_names_the_cause_and_neither_its_mediator_nor_the_decoy(tmp_path):
    report = tmp_path / "report.html"
    [finding] = json_lines(
        rootward("demo", "--scenario", "crash-loop", "--seed", 1, "--json", "--report", report)
    )
    graph = finding["graph"]
    assert graph["root_causes"] == [crash_loop.CAUSE]
    assert graph["direct_causes"] == [crash_loop.MEDIATOR]
    assert crash_loop.DECOY in graph["variables"]
    assert crash_loop.DECOY not in [effect["variable"] for effect in graph["effects"]]
    assert re.fullmatch(
        r"Pods on worker:2\.4\.0 restart \d\.\d times as often as on 2\.3\.7, "
        r"because they use more memory\.",
        finding["reason"],
    )
    assert f">{finding['reason'][:-1]}</h1>" in report.read_text()


def test_memory_that_rises_only_just_before_a_crash_is_not_blamed():
    replay = Replay(config(**crash_loop.CONFIG))
    list(replay.verdicts(batched(crash_loop.simulate(0, effect=0).records(), "test")))
    [finding] = replay.findings()
    assert (finding.status, finding.graph.direct_causes) == ("inconclusive", ())
    assert finding.census.failed > 100


def test_too_few_failures_say_so():
    finding = finding_of(stream(pod("a", 10, 60, 30), pod("b", 10, 60)))
    assert (finding.status, finding.graph) == ("insufficient_data", None)
    assert finding.reason.startswith("Too few failures: 1 of the 2 pods")


@pytest.mark.parametrize(
    ("settings", "problem"),
    [
        ({"lifetimes": LIFETIMES | {"early": "15s"}}, "two steps"),
        ({"lifetimes": LIFETIMES | {"keep": "1m"}}, "longer than `early`"),
        ({"lifetimes": LIFETIMES, "kafka": {"graph_topic": "rootward.verdicts"}}, "apart"),
        ({"lifetimes": LIFETIMES, "kafka": {"graph_topic": "metrics"}}, "topics that are read"),
    ],
)
def test_settings_that_cannot_work_are_refused(settings, problem):
    with pytest.raises(ValidationError, match=problem):
        config(**settings)


def test_failures_inside_the_window_ask_for_a_shorter_one():
    finding = finding_of(stream(*(pod(f"p{n}", 10, 30, 12) for n in range(12))))
    assert "Most failures (12) came inside the early window" in finding.reason


def test_units_that_are_all_alike_give_no_graph():
    finding = finding_of(stream(*(pod(f"p{n}", 10, 60, 20 + n) for n in range(20))))
    assert (finding.status, finding.graph) == ("inconclusive", None)


def test_a_wide_table_keeps_what_goes_with_failure_and_only_one_of_its_copies():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(300, 150)).astype(np.float32)
    values[:, 148] = 1024 * values[:, 149]
    names = (*(f"m{n}" for n in range(148)), "zeta_in_bytes", "zeta")
    profiles = [
        Profile({"id": str(n), "code": None if n < 3 else str(n % 2)}, names, row.tobytes())
        for n, row in enumerate(values)
    ]
    ages = rng.exponential(np.exp(-0.6 * values[:, 149]))
    table, notes = covariates(profiles, 0 * ages, np.minimum(ages, 1), ages < 1)
    assert table.shape == (300, MOST_COVARIATES)
    assert {"zeta", "zeta_in_bytes", "id", "code"} & set(table) == {"zeta"}
    assert "'zeta' stands for 'zeta_in_bytes' too." in notes


@pytest.mark.process
@pytest.mark.parametrize("section", [{}, {"lifetimes": LIFETIMES}])
def test_a_replay_ends_with_the_graph_only_if_it_is_configured(tmp_path, section):
    recording = tmp_path / "pods.jsonl"
    recording.write_bytes(b"\n".join(stream(leaky_image())))
    path = write_config(tmp_path, {"slos": [LATENCY_SLO], **section})
    lines = json_lines(rootward("replay", recording, "--config", path, "--json"))
    found = [(line["kind"], line["graph"]["root_causes"]) for line in lines]
    assert found == [("root_cause_graph", ["image"])] * len(section)


def aged_fleet(risk, count=500, rows=50):
    """Pods of the image v1 are older than the stream, and every pod's memory grows with its age."""
    rng = np.random.default_rng(0)
    for number in range(count):
        is_old, memory = number % 2, rng.normal()
        born = -int(rng.integers(1, 15)) if is_old else int(rng.integers(7, 12))
        fails = born + int(rng.exponential(50 / risk(is_old, memory)))
        if fails > (first := max(born, 0)):

            def grown(seen_for, memory=memory, then=first - born):
                return memory + (then + seen_for) / 5

            yield from pod(f"p{number}", first, rows, fails, grown, f"v{2 - is_old}")
            yield from start(f"p{number}", range(first, rows), born)


@pytest.mark.parametrize(
    ("risk", "roots"),
    [
        (lambda is_old, memory: 1, ()),
        (lambda is_old, memory: np.exp(0.7 * memory), ("memory_bytes",)),
        (lambda is_old, memory: 1 + 1.5 * is_old, ("image",)),
    ],
)
def test_pods_older_than_the_stream_count_without_their_age_becoming_a_cause(risk, roots):
    graph = finding_of(stream(aged_fleet(risk), rows=50)).graph
    assert graph.root_causes == roots
    assert graph.late_entries > 80
