from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rootward.baseline.moments import MomentBlock, Moments, StoredMoments, with_lags
from rootward.baseline.window import Window
from rootward.crrc.pairwise import explained_pairwise
from rootward.topology.topology import series_of

NORMAL = 400
BASELINE = np.arange(1, NORMAL)


def chain(seed=0):
    """A callee, its caller and a stranger, in normal times."""
    callee, own, stranger = np.random.default_rng(seed).normal(size=(3, NORMAL))
    return np.array([callee, callee + own, stranger])


def window_of(values):
    series = [series_of(f"service{at}/latency") for at in range(len(values))]
    return Window.of(np.arange(float(NORMAL)), series, values)


def explained(values, change, allowed=None, blocks=()):
    everyone = np.arange(len(values))
    allowed = everyone != everyone[:, None] if allowed is None else allowed
    change, stored = np.array(change, float), StoredMoments(blocks)
    return explained_pairwise(window_of(values), everyone, BASELINE, change, allowed, stored)


def test_a_callee_explains_its_caller_and_not_the_reverse():
    callee, caller, stranger = explained(chain(), [10, 10, 10])
    assert caller > 0.4
    assert (callee, stranger) == pytest.approx((0, 0), abs=0.08)


@pytest.mark.parametrize("callees_change", [0, -10])
def test_a_callee_that_did_not_move_that_way_explains_nothing(callees_change):
    assert explained(chain(), [callees_change, 10, 0])[1] == 0


def test_a_callers_own_fault_does_not_explain_away_its_callee_unless_that_is_allowed():
    only_upwards = np.tri(3, k=-1, dtype=bool)
    assert explained(chain(), [10, 40, 0])[0] > 0.5
    assert explained(chain(), [10, 40, 0], only_upwards)[0] == 0


def test_twins_leave_open_which_is_first():
    callee = chain()[0]
    assert explained(np.array([callee, 3 * callee]), [10, 30]) == pytest.approx([0, 0], abs=1e-6)


def test_flat_and_empty_series_explain_nothing_and_gaps_do_little_harm():
    values = np.vstack([chain(), np.full(NORMAL, 0.1), np.full(NORMAL, np.nan)])
    values[0, ::20] = np.nan
    expected = [*explained(chain(), [10, 10, 10]), 0, 0]
    assert explained(values, [10, 10, 10, 10, 0]) == pytest.approx(expected, abs=0.1)


@given(st.lists(st.floats(-9, 9), min_size=3, max_size=3))
def test_units_do_not_matter(powers):
    scales = 10 ** np.array(powers)
    scaled = explained(chain() * scales[:, None], 10 * scales)
    assert scaled == pytest.approx(explained(chain(), [10, 10, 10]))


def block_of(values, kept, first, last):
    names = tuple(window_of(values).series[at].name for at in kept)
    moments = Moments.of(with_lags(values[kept], np.arange(first, last + 1)))
    return MomentBlock(first, last, names, moments)


@settings(max_examples=30)
@given(st.integers(0, 999), st.lists(st.integers(0, 2), min_size=1, unique=True), st.booleans())
def test_stored_moments_give_the_same_answer(seed, kept, has_gap):
    values = chain(seed)
    values[0, 150] = np.nan if has_gap else 0
    blocks = block_of(values, kept, 1, 100), block_of(values, kept, 101, 300)
    stored = explained(values, [10, 12, 5], blocks=blocks)
    assert stored == pytest.approx(explained(values, [10, 12, 5]))


def test_stored_moments_are_what_is_used():
    values = chain()
    block = block_of(values, [0, 1, 2], 1, NORMAL - 1)
    unlinked = replace(block, moments=replace(block.moments, comoments=NORMAL * np.eye(6)))
    assert not explained(values, [10, 10, 10], blocks=(unlinked,)).any()
