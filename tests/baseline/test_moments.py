from functools import reduce

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from rootward.baseline.moments import Moments

SEEDS = st.integers(0, 2**32 - 1)
LEVELS = st.sampled_from([0, 1, -1e6, 1e12])
BLOCK_LENGTHS = st.lists(st.integers(1, 50), min_size=2, max_size=8)


def merged(values, lengths):
    blocks = np.split(values, np.cumsum(lengths)[:-1], axis=1)
    return reduce(Moments.merge, map(Moments.of, blocks))


@settings(derandomize=True, deadline=None)
@given(SEEDS, LEVELS, BLOCK_LENGTHS)
def test_merged_blocks_equal_a_batch_computation(seed, level, lengths):
    values = level + np.random.default_rng(seed).normal(size=(3, sum(lengths)))
    moments = merged(values, lengths)
    assert moments.count == sum(lengths)
    np.testing.assert_allclose(moments.mean, values.mean(axis=1), rtol=1e-14, atol=1e-12)
    np.testing.assert_allclose(moments.covariance, np.cov(values - level, bias=True), atol=1e-12)


@settings(derandomize=True, deadline=None)
@given(SEEDS, LEVELS, BLOCK_LENGTHS)
def test_a_flat_stretch_has_no_spread_however_it_is_split(seed, level, lengths):
    values = np.full((2, sum(lengths)), level + np.random.default_rng(seed).normal())
    assert not merged(values, lengths).comoments.any()


def test_a_gap_spoils_only_its_own_series():
    covariance = Moments.of(np.array([[1, 2, 6], [1, np.nan, 2]])).covariance
    assert covariance[0, 0] == np.var([1, 2, 6])
    assert np.isnan(covariance[1]).all()
