import json
import subprocess
import sys

import numpy as np
import pytest

from rootward.model.errors import InputError
from rootward.simulate.shop import CALLS, CONFIG, SCENARIOS, simulate

LATENCY_LIMIT = CONFIG["slos"][1]["above"]


def scraped(recording, service, metric, **labels):
    wanted = {"__name__": metric, "service": service, **labels}
    [(times, values)] = (
        (target.times, values)
        for target in recording.targets
        for labels, values in target.series
        if labels == wanted
    )
    return np.array(times), np.array(values)


def growth(recording, service):
    times, latency = scraped(recording, service, "request_seconds")
    return latency.max() / np.median(latency[times < recording.fault_start])


@pytest.mark.parametrize("hour", [0, 7, 13, 20])
@pytest.mark.parametrize("name", SCENARIOS)
def test_only_the_fault_hurts_visitors(name, hour):
    recording = simulate(name, seed=hour, end=1767225600 + 3600 * hour)
    times, latency = scraped(recording, "web", "request_seconds")
    good, bad = (
        np.diff(scraped(recording, "web", "http_requests_total", code=code)[1])
        for code in ("200", "500")
    )
    during = (times > recording.fault_start) & (times < recording.fault_end + 30)
    ratio = bad / (good + bad)

    assert latency[~during].max() < LATENCY_LIMIT
    assert ratio[~during[1:]].mean() < 0.001
    assert np.median(latency[during]) > LATENCY_LIMIT or ratio[during[1:]].mean() > 0.06
    assert times[-1] - recording.fault_end > 40 * 60


@pytest.mark.parametrize("name", SCENARIOS)
def test_the_bystander_is_louder_and_outside_the_call_tree(name):
    scenario, recording = SCENARIOS[name], simulate(name, seed=1)
    assert growth(recording, scenario.bystander) > growth(recording, scenario.service)
    assert all(scenario.bystander not in call for call in CALLS)


def test_records_are_the_adapters_json_in_time_order():
    records = [json.loads(record) for record in simulate("slow-disk", seed=0).records()]
    stamps = [record["timestamp"] for record in records]
    assert stamps == sorted(stamps)
    assert len({stamp[-3:] for stamp in stamps}) > 4, "services are scraped at different offsets"
    assert all(record["name"] == record["labels"]["__name__"] for record in records)
    assert all(record["value"].replace(".", "", 1).isdigit() for record in records)


def test_a_leak_ends_in_a_restart_that_resets_the_counters():
    recording = simulate("memory-leak", seed=0)
    times, total = scraped(recording, "cart", "http_requests_total", code="200")
    (reset,) = times[1:][np.diff(total) < 0]
    assert 0 <= reset - recording.fault_end < 15


def test_the_seed_decides_the_recording():
    assert simulate("slow-disk", 3) == simulate("slow-disk", 3) != simulate("slow-disk", 4)


def test_bad_arguments_are_named():
    with pytest.raises(InputError, match="did you mean 'slow-disk'"):
        simulate("slow-disc", 0)
    with pytest.raises(InputError, match="seed"):
        simulate("slow-disk", -1)


@pytest.mark.process
def test_listing_the_scenarios_does_not_load_numpy():
    code = "import sys, rootward.simulate.shop; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
