from dataclasses import fields, replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.generators.experiments import (
    Experiment,
    loud_bystanders,
    mechanism_change,
    supply_chain_change,
)
from benchmarks.generators.graphs import erdos_renyi, scale_free
from rootward.baseline.moments import StoredMoments
from rootward.baseline.window import Window
from rootward.baseline.working_set import WorkingSet
from rootward.crrc import TRUSTED, explain, printed_crrc
from rootward.crrc.ancestors import causal_order
from rootward.crrc.parents import ParentSelector
from rootward.crrc.periods import read_periods
from rootward.model.series import Series

NORMAL = 1000


def run(case, method=explain, window=None, **options):
    candidates = np.arange(len(case.values))
    rows = case.baseline_rows, case.incident_rows
    return method(window or case.window, candidates, case.outcome, *rows, **options)


def positions(mask):
    return set(np.flatnonzero(mask).tolist())


def table(*values, normal_rows=NORMAL):
    """The last series is the outcome."""
    none = frozenset()
    return Experiment(np.array(values), normal_rows, len(values) - 1, none, none, np.empty(0))


def noises(count, incident_rows=20):
    return np.random.default_rng(0).exponential(size=(count, NORMAL + incident_rows)) - 1


def chain(noise, weight=1.0):
    """a -> b -> c -> outcome, and a -> aside."""
    a = noise[0]
    b = weight * a + noise[1]
    c = b + noise[2]
    return table(a, b, c, a + noise[3], c + noise[4])


@pytest.mark.parametrize("graph", [erdos_renyi, scale_free])
def test_finds_the_changed_ancestors_on_the_papers_protocol(graph):
    cases = [mechanism_change(seed, 20, graph) for seed in range(12)]
    found = [positions(run(case).causes) for case in cases]
    right = sum(len(causes & case.causes) for causes, case in zip(found, cases, strict=True))
    assert right / sum(map(len, found)) >= 0.9
    assert right / (4 * len(cases)) >= 0.9


def test_finds_the_changed_sources_of_a_supply_chain():
    case = supply_chain_change(0)
    assert positions(run(case).causes) == case.causes


@pytest.mark.parametrize("incident_rows", [2, 20, 300])
@pytest.mark.parametrize("seed", range(3))
def test_louder_bystanders_changed_but_do_not_reach_the_outcome(seed, incident_rows):
    case = loud_bystanders(seed, 30, incident_rows=incident_rows)
    result = run(case, least_trust=TRUSTED)
    assert positions(result.causes) == case.causes
    assert positions(result.changed & ~result.reaches) >= case.decoys
    assert result.trust > TRUSTED


def test_two_causes_on_one_chain_split_the_outcomes_change():
    noise = noises(5)
    noise[[0, 2], NORMAL:] += [[30], [10]]
    result = run(chain(noise))
    assert positions(result.causes) == {0, 2}
    assert result.share[[0, 2]] == pytest.approx([0.75, 0.25], abs=0.05)
    assert np.isnan(result.share[[1, 3, 4]]).all()
    assert result.paths == ((0, 1, 2, 4), (1, 2, 4), (2, 4), (), ())
    assert result.explained == pytest.approx([0, 1, 0.75, 1, 1], abs=0.1)
    assert result.outcome_explained > 0.9
    assert not result.outcome_changed


def test_a_changed_weight_is_a_cause_though_no_mean_moves():
    weight = np.where(np.arange(2 * NORMAL) < NORMAL, 1, 3)
    result = run(chain(noises(5, NORMAL), weight))
    assert positions(result.changed) == {1}
    assert result.share[1] == pytest.approx(1, abs=0.1)


def test_an_unobserved_cause_shows_as_a_change_in_the_outcome_itself():
    noise = noises(5)
    noise[4, NORMAL:] += 20
    result = run(chain(noise))
    assert result.outcome_changed
    assert result.outcome_explained == 0
    assert not result.causes.any()


def test_a_link_too_weak_for_least_squares_is_found_at_the_noises_floor():
    source, other, own = noises(3, NORMAL)
    source[NORMAL:] *= 1.5
    result = run(table(source, other, 0.02 * source + other + own))
    assert positions(result.causes) == {0}


@pytest.mark.parametrize("incident_rows", [2, 20, 200])
def test_healthy_stretches_rarely_show_a_change(incident_rows):
    alarms = 0
    for seed in range(10):
        healthy = loud_bystanders(seed, 15, incident_rows=0)
        alarms += run(replace(healthy, normal_rows=1440 - incident_rows)).changed.any()
    assert alarms <= 1


def test_bursty_series_are_not_trusted_and_can_be_given_up_on():
    bursts = np.exp(1.5 * np.sin(np.arange(NORMAL + 20) / 30))
    case = chain(noises(5) * bursts)
    assert run(case).modelled.all()
    assert run(case).trust < TRUSTED
    assert not run(case, least_trust=TRUSTED).modelled.any()


def test_a_fifth_of_the_values_may_be_missing():
    case = loud_bystanders(1, 30)
    case.values[np.random.default_rng(0).random(case.values.shape) < 0.2] = np.nan
    result = run(case)
    assert positions(result.causes) == case.causes
    assert result.trust > TRUSTED


def test_copies_share_one_entry_and_a_copy_of_the_outcome_is_no_cause():
    noise = noises(5)
    noise[1, NORMAL:] += 20
    values = chain(noise).values
    flat, empty = np.zeros(NORMAL + 20), np.full(NORMAL + 20, np.nan)
    result = run(table(1024 * values[1], 5 - values[4], flat, empty, *values))
    assert positions(result.causes) == {0, 5}
    assert positions(~result.modelled) == {2, 3}
    assert result.trust > TRUSTED


@pytest.mark.parametrize("case", [loud_bystanders(4, 30), mechanism_change(4, 20, scale_free)])
def test_order_names_and_units_do_not_matter(case):
    rng = np.random.default_rng(0)
    order = rng.permutation(len(case.values))
    values = case.values[order] * 10 ** rng.uniform(-9, 9, (len(order), 1))
    outcome = order.tolist().index(case.outcome)
    plain, moved = run(case), run(replace(case, values=values, outcome=outcome))
    assert (moved.causes == plain.causes[order]).all()
    np.testing.assert_allclose(moved.share, plain.share[order], atol=1e-6)


def test_stored_moments_give_the_same_answer():
    case = loud_bystanders(2, 30)
    case.values[3, 500:520] = np.nan
    case.values[4] += 1e12
    window = case.window
    working_set = WorkingSet()
    working_set.refresh(Window.of(window.times, window.series[:25], case.values), [0])
    assert len(working_set.stored().blocks) >= 5
    plain, rolled = run(case), run(case, moments=working_set.stored())
    for field in fields(plain):
        expected, got = getattr(plain, field.name), getattr(rolled, field.name)
        if isinstance(expected, tuple):
            assert got == expected
        else:
            np.testing.assert_allclose(got, expected, rtol=1e-6, atol=1e-9)


def test_the_outcome_is_appended_to_candidates_that_lack_it():
    noise = noises(5)
    noise[2, NORMAL:] += 20
    case = chain(noise)
    series = [Series(name, name, "value") for name in "edcba"]
    window = Window.of(case.window.times, series, case.values)
    result = explain(window, np.array([2, 1]), 4, case.baseline_rows, case.incident_rows)
    assert result.series.tolist() == [2, 1, 4]
    assert result.paths == ((2, 4), (1, 2, 4), ())


ODD_SERIES = [
    lambda rng, base: rng.normal(size=base.shape[1]),
    lambda rng, base: np.full(base.shape[1], 7.0),
    lambda rng, base: np.full(base.shape[1], np.nan),
    lambda rng, base: 3 * base[0],
    lambda rng, base: base[0] + base[1],
    lambda rng, base: np.roll(base[0], 1),
    lambda rng, base: 1.0 * (base[0] > 0),
    lambda rng, base: 1.0 * (np.arange(base.shape[1]) == rng.integers(base.shape[1])),
    lambda rng, base: 1.0 * np.arange(base.shape[1]),
    lambda rng, base: np.arange(base.shape[1]) % 2.0,
    lambda rng, base: np.where(rng.random(base.shape[1]) < 0.4, np.nan, base[1]),
    lambda rng, base: np.where(rng.random(base.shape[1]) < 0.1, np.inf, base[1]),
    lambda rng, base: base[0] * np.where(np.arange(base.shape[1]) < 200, 1, 1e30),
    lambda rng, base: base[1] * np.where(np.arange(base.shape[1]) < 200, 1, 1e30),
    lambda rng, base: base[0] * (np.arange(base.shape[1]) < 200),
    lambda rng, base: base[0] + 1e6 * (np.arange(base.shape[1]) > 210),
    lambda rng, base: base[1] * 1e-300,
    lambda rng, base: base[1] * 1e90,
]


@pytest.mark.parametrize("method", [explain, printed_crrc])
@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    kinds=st.lists(st.sampled_from(ODD_SERIES), min_size=1, max_size=14),
    normal_rows=st.sampled_from([0, 5, 32, 200]),
    incident_rows=st.sampled_from([0, 1, 2, 20, 150]),
    step=st.sampled_from(["pairwise", "regression"]),
)
def test_odd_series_never_break_it(method, kinds, normal_rows, incident_rows, step):
    rng = np.random.default_rng(0)
    base = rng.normal(size=(2, max(normal_rows + incident_rows, 1)))
    case = table(*(kind(rng, base) for kind in kinds), normal_rows=normal_rows)
    result = run(case, method, ancestors=step)
    assert np.isfinite([result.change, result.explained]).all()
    assert not np.isinf(result.share).any()
    assert 0 <= result.trust <= 1
    assert 0 <= result.outcome_explained <= 1
    assert not result.reaches[case.outcome]


@pytest.mark.parametrize("step", ["regression", "lingam"])
def test_the_other_ancestor_steps_find_the_same_cause(step):
    noise = noises(5)
    noise[[1, 3], NORMAL:] += 20
    assert positions(run(chain(noise), ancestors=step).causes) == {1}


@pytest.mark.parametrize("step", ["pairwise", "regression", "lingam"])
def test_each_ancestor_step_puts_causes_first_with_no_repair_to_help_it(step):
    # Noises of one size would cancel in ancestor regression, which also needs many rows.
    case = replace(chain(noises(5, 20_000) * [[1], [2], [4], [2], [8]]), normal_rows=20_000)
    rows = case.baseline_rows, case.incident_rows
    periods = read_periods(case.window, np.arange(5), case.outcome, *rows, StoredMoments())
    order = periods.series[causal_order(step, periods, ParentSelector.of(periods.innovations))]
    assert (order[0], order[order != 3].tolist()) == (0, [0, 1, 2, 4])


@pytest.mark.parametrize("step", ["regression", "pairwise"])
def test_the_printed_method_finds_ancestors_but_blames_one_when_nothing_changed(step):
    source, aside, own = noises(3, NORMAL)
    case = table(source, aside, source + np.sign(own))
    printed = run(case, printed_crrc, ancestors=step)
    assert positions(printed.reaches) == positions(printed.causes) == {0}
    assert not run(case).changed.any()
