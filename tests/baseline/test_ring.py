import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from rootward.baseline.ring import BLOCK_ROWS, Ring


def filled(values, rows=1000):
    ring = Ring(15, rows)
    for row, column in enumerate(values.T):
        ring.append(row, column)
    return ring


def test_small_changes_on_a_large_level_are_resolved():
    values = 1e12 + np.random.default_rng(0).normal(size=(1, 200))
    assert_allclose(filled(values).history().read(np.array([0])), values, rtol=0, atol=0.01)


@pytest.mark.parametrize("small", [0, 1e-9])
def test_zeros_and_small_values_keep_their_digits_beside_large_ones(small):
    values = np.where(np.arange(120) % 60 < 5, small, 5.1234 + np.arange(120) % 7)[None]
    assert_allclose(filled(values).history().read(np.array([0])), values, rtol=1e-6, atol=0)


def test_the_oldest_rows_leave():
    history = filled(np.arange(1000.0)[None], rows=120).history()
    assert 120 <= len(history.times) < 120 + BLOCK_ROWS
    assert_array_equal(history.read(np.array([0]))[0], history.times / 15)


def test_a_history_is_unaffected_by_what_follows():
    ring = filled(np.ones((2, BLOCK_ROWS)))
    before = ring.history()
    ring.forget(np.array([1]))
    ring.append(BLOCK_ROWS, np.array([2.0, 2, 2]))
    assert_array_equal(before.read(np.array([1])), np.ones((1, BLOCK_ROWS)))
    reused_and_new = ring.history().read(np.array([1, 2]))
    assert np.isnan(reused_and_new[:, :-1]).all()
    assert_array_equal(reused_and_new[:, -1], 2)
