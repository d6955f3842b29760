import numpy as np
import pytest
from scipy.signal import lfilter

from rootward.blankets.blanket import MOST_ORDERED, Blanket
from rootward.blankets.cfp import prioritised
from rootward.blankets.sample import Sample
from rootward.blankets.scfe import stable_members
from tests.support.family import NAMES, family

FEATURES = np.arange(1, len(NAMES))


def learned(values):
    return Blanket(Sample(values), 0, np.arange(1, len(values)))


def names(variables):
    return {NAMES[i] for i in variables}


def values_of(**options):
    return family(**options).to_numpy(copy=True).T


@pytest.mark.parametrize("seed", range(3))
def test_the_blanket_and_each_relation_are_found(seed):
    blanket = learned(values_of(seed=seed))
    assert {NAMES[i]: blanket.relation(i) for i in blanket.members} == {
        "mother": "parent",
        "father": "parent",
        "son": "child",
        "daughter": "child",
        "spouse": "spouse",
    }
    assert names(blanket.neighbours) == {"mother", "father", "son", "daughter"}


def test_evidence_is_fishers_z_of_the_partial_correlation():
    values = values_of()[:4]
    precision = np.linalg.inv(np.cov(values))
    partial = precision[0, 3] / np.sqrt(precision[0, 0] * precision[3, 3])
    expected = np.arctanh(abs(partial)) * np.sqrt(values.shape[1] - 5)
    sample = Sample(values)
    assert sample.evidence(0, [1, 2], np.array([3]))[0] == pytest.approx(expected, rel=2e-3)
    assert sample.evidence_within(0, [1, 2, 3])[2] == pytest.approx(expected, rel=2e-3)


def test_cfp_puts_an_uncorrelated_spouse_before_a_correlated_grandchild():
    order = [NAMES[i] for i in prioritised(learned(values_of()), FEATURES)]
    assert order[4:] == ["spouse", "grandchild", "grandmother", "stranger"]


def test_slow_series_are_not_linked_by_chance():
    noise = np.random.default_rng(0).normal(size=(40, 2000))
    slow = lfilter([1], [1, -0.98], noise)
    assert learned(slow).members == ()
    assert learned(np.random.default_rng(0).permutation(slow, axis=1)).members


def test_gaps_in_a_parent_do_not_let_the_grandparent_in():
    values = values_of(rows=20_000)
    values[1:][np.random.default_rng(0).random(values[1:].shape) < 0.15] = np.nan
    assert learned(values).members == learned(values_of()).members


@pytest.mark.parametrize(
    ("fixed", "kept"),
    [
        ((), {"mother", "father", "son", "daughter", "spouse"}),
        (("son",), {"mother", "father", "daughter", "spouse"}),
        (("son", "daughter", "grandchild"), {"mother", "father", "spouse"}),
        (("mother", "spouse"), {"mother", "father", "son", "daughter", "spouse"}),
        (("mother", "son"), {"mother", "father", "daughter", "spouse"}),
    ],
)
def test_scfe_drops_the_children_that_shifted_on_their_own(fixed, kept):
    source, target = values_of(), values_of(seed=1, fixed=fixed)
    assert names(stable_members(learned(source), source, target)) == kept


@pytest.mark.parametrize(("moved", "kept"), [(1, (1, 2, 3)), (2, (1, 3))])
def test_the_target_tells_a_parent_from_a_child_where_the_source_cannot(moved, kept):
    def drawn(seed, step):
        values = np.random.default_rng(seed).normal(size=(4, 3000))
        values[moved] += step
        values[0] += values[1]
        values[2:] += values[0]
        return values

    source = drawn(0, 0)
    blanket = learned(source)
    assert {blanket.relation(member) for member in blanket.members} == {"neighbour"}
    assert stable_members(blanket, source, drawn(1, 5)) == kept


def test_a_spouse_downstream_of_a_dropped_child_goes_too():
    def drawn(seed, free):
        y, mother, father, child, spouse, other = values = np.random.default_rng(seed).normal(
            3, 1, (6, 5000)
        )
        y += mother + father
        child[:] = (child + y) * free
        spouse += child
        other += y + spouse
        return values

    source = drawn(0, True)
    assert stable_members(learned(source), source, drawn(1, False)) == (1, 2)


def test_parents_beyond_those_that_are_ordered_are_kept_too():
    source = np.random.default_rng(0).normal(size=(MOST_ORDERED + 11, 20_000))
    source[0] += source[1:].sum(axis=0)
    assert len(stable_members(learned(source), source, source + 1)) == MOST_ORDERED + 10
