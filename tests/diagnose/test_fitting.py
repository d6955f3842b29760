from dataclasses import replace

import numpy as np
import pytest

from rootward.diagnose.conclusion import conclude
from rootward.diagnose.features import NAMES, feature_table
from rootward.diagnose.fitting import Example, fitted
from rootward.diagnose.pipeline import scene_of
from rootward.diagnose.weights import shipped
from tests.support.incidents import (
    OUTCOME,
    STEP,
    Incident,
    roles,
    services,
)


def example(seed, cause, weight=1.0):
    """The latency of `slow` and the CPU of `busy` both rise. Either can be called the cause."""
    incident = Incident(seed, normal_rows=60)
    incident.add("slow/latency", incident.rng.uniform(10, 60))
    incident.add("busy/cpu", incident.rng.uniform(10, 60))
    scene = scene_of(incident.window(), OUTCOME, 60 * STEP)
    return Example(scene, feature_table(scene), frozenset([cause]), False, weight)


def examples(cause, seeds=range(12), weight=1.0):
    return [example(seed, cause, weight) for seed in seeds]


def verdict_by(weights):
    return conclude(example(99, "").scene, weights)


@pytest.mark.parametrize("cause", ["slow", "busy"])
def test_the_fit_learns_which_sort_of_change_is_the_cause(cause):
    assert roles(verdict_by(fitted(examples(cause))))[cause] == "cause"


def test_the_fit_recovers_planted_weights():
    rng, base = np.random.default_rng(0), example(0, "")
    planted, drawn = rng.uniform(-1.5, 1.5, len(NAMES)), []
    for _ in range(1000):
        table = rng.normal(size=base.table.shape)
        cause = base.scene.candidates[np.argmax(table @ planted + rng.gumbel(size=len(table)))]
        drawn.append(replace(base, table=table, causes=frozenset([cause.name])))
    features = fitted(drawn).features
    assert [features[name] for name in NAMES] == pytest.approx(planted, abs=0.45)


def test_examples_count_by_their_weight():
    weights = fitted([*examples("slow"), *examples("busy", range(4), weight=20)])
    assert services(verdict_by(weights))[0] == "busy"


@pytest.mark.parametrize("other", ["busy", "unmonitored"])
def test_an_answer_that_is_right_half_of_the_time_gets_half_the_confidence(other):
    weights = fitted([*examples("slow"), *examples(other)])
    assert verdict_by(weights).confidence == pytest.approx(0.5, abs=0.1)


def test_the_same_examples_in_any_order_give_the_same_file():
    def cases():
        return [*examples("slow"), *examples("busy", range(20, 24)), example(30, "unmonitored")]

    assert fitted(cases()).to_json() == fitted(cases()[::-1]).to_json()


def test_the_shipped_weights_have_the_names_that_a_fit_gives():
    def names(weights):
        return [*weights.features], {model: [*own] for model, own in weights.confidence.items()}

    assert tuple(shipped().features) == NAMES
    assert names(shipped()) == names(fitted(examples("slow", range(3))))
