from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rootward.baseline.moments import StoredMoments, with_lags
from rootward.baseline.window import Window
from rootward.baseline.working_set import MOMENT_BLOCK_ROWS, MOST_SERIES, WorkingSet
from rootward.blankets.working_choice import choose_series
from rootward.model.series import Series

RING = 1000


def ring(values, end, order=None):
    order = np.arange(len(values)) if order is None else order
    rows = np.arange(max(end - RING, 0), end)
    series = [Series(f"s{i}", f"s{i}", "value") for i in order]
    return Window.of(1_767_225_600 + 15.0 * rows, series, values[order][:, rows])


def moments_of(stored, window, rows):
    values = window.read(np.arange(len(window.series)))
    return stored.over([series.name for series in window.series], values, window.times, rows)


@settings(derandomize=True, deadline=None, max_examples=20)
@given(st.integers(0, 2**32 - 1), st.sampled_from([0, 1e12]), st.integers(1, 300))
def test_rolled_moments_equal_a_batch_computation(seed, level, margin):
    rng = np.random.default_rng(seed)
    values = level + rng.normal(size=(5, 2400)).cumsum(axis=1)
    working_set = WorkingSet()
    for end in range(120, 2400, 120):
        # Series come and go, and change position.
        working_set.refresh(ring(values, end, rng.permutation(5)[:4]), [0])
    window, rows = ring(values, 2400), np.arange(margin, RING - margin)
    batch = np.cov(with_lags(values[:, -RING:] - level, rows), bias=True)
    rolled = moments_of(working_set.stored(), window, rows)
    assert rolled.count == len(rows)
    np.testing.assert_allclose(rolled.covariance, batch, rtol=1e-9, atol=1e-9)


def test_spread_is_zero_once_noise_near_1e12_has_rolled_out():
    values = np.full((2, 2400), 1e12 + 0.1)
    values[:, :1200] += np.random.default_rng(0).normal(size=(2, 1200))
    working_set = WorkingSet()
    for end in range(120, 2401, 120):
        window = ring(values, end)
        working_set.refresh(window, [0])
        moments = moments_of(working_set.stored(), window, np.arange(1, len(window.times)))
        assert (moments.covariance.diagonal() >= 0).all()
    assert not moments.covariance.any()
    assert min(block.first for block in working_set.stored().blocks) > window.times[0]


def test_stored_blocks_are_used_and_not_recomputed():
    window = ring(np.random.default_rng(0).normal(size=(2, RING)), RING)
    working_set = WorkingSet()
    working_set.refresh(window, [0])
    first, *rest = working_set.stored().blocks
    marked = replace(first.moments, comoments=first.moments.comoments + 7)
    rows = np.arange(1, RING)
    with_mark = moments_of(StoredMoments((replace(first, moments=marked), *rest)), window, rows)
    plain = moments_of(StoredMoments(), window, rows)
    np.testing.assert_allclose(with_mark.comoments - plain.comoments, 7)


def test_a_refresh_with_no_new_block_reads_nothing():
    window = ring(np.random.default_rng(0).normal(size=(2, RING)), RING)
    working_set = WorkingSet()
    working_set.refresh(window, [0])
    working_set.refresh(replace(window, read=lambda _: pytest.fail("read the ring")), [0])
    assert len(working_set.stored().blocks) == 3


def test_rows_after_a_late_found_onset_come_out_again():
    window = ring(np.random.default_rng(0).normal(size=(2, RING)), RING)
    working_set = WorkingSet()
    working_set.refresh(window, [0])
    before = working_set.stored()
    onset = before.blocks[-1].last - 15
    working_set.refresh(replace(window, normal=window.times < onset), [0])
    assert [block.first for block in working_set.stored().blocks] == [
        block.first for block in before.blocks[:-1]
    ]


def chosen(values, outcomes):
    working_set = WorkingSet(choose_series)
    working_set.refresh(ring(values, 3 * MOMENT_BLOCK_ROWS), outcomes)
    return working_set.stored().blocks[0].names


def test_the_set_holds_the_outcome_and_what_follows_it():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(700, 3 * MOMENT_BLOCK_ROWS))
    values[690:] -= values[650]
    values[0], values[1], values[2, 5], values[699, ::7] = np.nan, 3, np.inf, np.nan
    names = chosen(values, [650])
    assert len(set(names)) == MOST_SERIES
    assert names[0] == "s650"
    assert set(names[1:11]) == {f"s{i}" for i in range(690, 700)}


def test_a_weak_parent_and_a_spouse_come_before_a_crowd_of_look_alikes():
    values = np.random.default_rng(0).normal(size=(700, 3 * MOMENT_BLOCK_ROWS))
    outcome, load, weak_parent, child, spouse = values[:5]
    outcome += 2 * load + 0.6 * weak_parent
    child += outcome + 2 * spouse
    values[100:] += 2 * load
    names = chosen(values, [0])
    assert (set(names[1:4]), names[4]) == ({"s1", "s2", "s3"}, "s4")


def test_outcomes_without_values_leave_the_choice_to_the_others():
    values = np.random.default_rng(0).normal(size=(300, 3 * MOMENT_BLOCK_ROWS))
    values[0], values[1] = np.nan, 0
    values[2] += values[299]
    names = chosen(values, [0, 1, 2])
    assert names[:3] == ("s0", "s1", "s2")
    assert "s299" in names[3:6]
    assert len(chosen(values, [])) == MOST_SERIES
