import numpy as np

from benchmarks.generators.domains import DESIGNS, System


def test_the_true_blanket_is_where_the_precision_matrix_is_not_zero():
    system = System.random(DESIGNS["D1"], seed=0)
    mixing = (np.eye(31) - system.weights) / system.spreads[:, None]
    linked = (mixing.T @ mixing)[system.outcome] != 0
    assert set(np.flatnonzero(linked)) == {system.outcome, *np.flatnonzero(system.blanket)}
    noise = mixing @ system.source()
    np.testing.assert_allclose(np.cov(noise), np.eye(31), atol=0.05)


def test_an_intervention_on_the_children_leaves_the_outcome_alone():
    system = System.random(DESIGNS["D2"], seed=0)
    source, target = system.source(), system.with_zeros(system.children)
    assert (source.shape, target.shape) == ((31, 5000), (31, 2000))
    assert not target[system.children].any()
    before, after = source[system.outcome], target[system.outcome]
    assert abs(after.mean() - before.mean()) < 0.1 * before.std()
